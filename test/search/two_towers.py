"""Builds a small stand-in for a CLIP export, with the same files, inputs and outputs. For tests only.

The image tower is a pretrained ResNet-18, and gives the chance of each ImageNet class. The text tower gives, for each
class, how much of its name the text has. So a text is close to the pictures of what it names.

Arguments: the weights of timm/resnet18.a1_in1k, a config.json with ImageNet's labels, and the folder to make.
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save
from safetensors.numpy import load_file

weights, config, folder = load_file(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text()), Path(sys.argv[3])
(folder / "onnx").mkdir(parents=True)
nodes = []


def node(kind, *inputs, output=None, **attributes):
    output = output or f"n{len(nodes)}"
    nodes.append(helper.make_node(kind, inputs, [output], **attributes))
    return output


def write(name, given, tensors):
    result = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, ["batch", 1000])
    constants = [numpy_helper.from_array(value, key) for key, value in tensors.items()]
    graph = helper.make_graph(nodes, name, [helper.make_tensor_value_info(*given)], [result], constants)
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=7), folder / "onnx" / name)
    nodes.clear()


def convolve(x, conv, norm, stride):
    x = node("Conv", x, f"{conv}.weight", strides=[stride] * 2, pads=[weights[f"{conv}.weight"].shape[-1] // 2] * 4)
    return node("BatchNormalization", x, *[f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var")])


x = node("Relu", convolve("pixel_values", "conv1", "bn1", 2))
x = node("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
for block in [f"layer{layer}.{at}" for layer in (1, 2, 3, 4) for at in (0, 1)]:
    shrinks = f"{block}.downsample.0.weight" in weights
    y = node("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1", 2 if shrinks else 1))
    y = convolve(y, f"{block}.conv2", f"{block}.bn2", 1)
    x = node("Relu", node("Add", y, convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if shrinks else x))
x = node("Gemm", node("Flatten", node("GlobalAveragePool", x)), "fc.weight", "fc.bias", transB=1)
node("Softmax", x, output="image_embeds")
write("vision_model.onnx", ("pixel_values", TensorProto.FLOAT, ["batch", 3, 224, 224]), weights)

names = [re.findall("[a-z]+", config["id2label"][str(at)].lower()) for at in range(1000)]
vocabulary = {word: at for at, word in enumerate(["[UNK]", *sorted({word for name in names for word in name})])}
shares = np.zeros((len(vocabulary), 1000), np.float32)
for at, name in enumerate(names):
    shares[[vocabulary[word] for word in name], at] = 1 / len(name)
node("ReduceSum", node("Gather", "shares", "input_ids"), axes=[1], keepdims=0, output="text_embeds")
write("text_model.onnx", ("input_ids", TensorProto.INT64, ["batch", "tokens"]), {"shares": shares})

tokenizer = {
    "added_tokens": [],
    "normalizer": {"type": "Lowercase"},
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": None,
    "decoder": None,
    "model": {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]", "continuing_subword_prefix": "##"},
}
(folder / "tokenizer.json").write_text(json.dumps(tokenizer))
