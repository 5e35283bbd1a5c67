"""Fits gradient-boosted trees to the blocks that miner-fit.mjs sends, and prints them as JSON."""

import json
import sys

import lightgbm
import numpy as np

TREES = 150
PARAMETERS = dict(
    objective="binary", learning_rate=0.1, num_leaves=24, min_data_in_leaf=300, feature_fraction=0.3, lambda_l2=20,
    extra_trees=True, max_bin=31, num_threads=1, seed=1, deterministic=True, verbose=-1,
)


def flattened(tree):
    """In the form that extraction/article/classifier.ts reads."""
    splits, leaves = [], []

    def place(node):
        if "leaf_value" in node:
            leaves.append(round(node["leaf_value"], 3))
            return -len(leaves)
        at = len(splits)
        splits.extend([node["split_feature"], round(node["threshold"], 4), 0, 0])
        splits[at + 2] = place(node["left_child"])
        splits[at + 3] = place(node["right_child"])
        return at

    place(tree["tree_structure"])
    return {"splits": splits, "leaves": leaves}


def weights(page):
    """Each page counts about the same, and within it each block by its length, as in the F1."""
    chars = np.array(page["chars"]) + 15
    return np.minimum(100 * chars / max(chars @ page["labels"], 1500), 10)


def fit(pages):
    rows = np.array([row for page in pages for row in page["rows"]])
    labels = np.concatenate([page["labels"] for page in pages])
    folds = np.concatenate([[page["fold"]] * len(page["rows"]) for page in pages])
    weight = np.concatenate([weights(page) for page in pages])

    def train(among):
        return lightgbm.train(PARAMETERS, lightgbm.Dataset(rows[among], labels[among], weight=weight[among]), TREES)

    unseen = np.zeros(len(rows))
    for fold in set(folds):
        unseen[folds == fold] = train(folds != fold).predict(rows[folds == fold])
    scores = np.split(unseen, np.cumsum([len(page["rows"]) for page in pages])[:-1])
    accuracy = []
    for page, score in zip(pages, scores):
        kept = np.array(page["chars"]) * (score >= 0.5 * score.max(initial=0))
        right = kept @ page["labels"]
        accuracy.append([right / max(kept.sum(), 1), right / max(np.dot(page["chars"], page["labels"]), 1)])
    precision, recall = np.mean(accuracy, axis=0)
    print(f"precision {precision:.4f}, recall {recall:.4f}, F1 {2 / (1 / precision + 1 / recall):.4f}", file=sys.stderr)
    return [flattened(tree) for tree in train(folds >= 0).dump_model()["tree_info"]]


print(json.dumps(fit(json.load(sys.stdin)), separators=(",", ":")))
