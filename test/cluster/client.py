"""Uses a project as another system would, with Confluent's own client: `seed URL`, or `read TOPIC COUNT`."""

import json
import os
import sys

from confluent_kafka import Consumer, Producer
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

KAFKA = {"bootstrap.servers": os.environ["GLEANER_KAFKA"]}
PREFIX = os.environ["GLEANER_PREFIX"]
REGISTRY = SchemaRegistryClient({"url": os.environ["GLEANER_REGISTRY"]})

# Not gleaner's own schema: it lacks the optional fields, and adds one.
SEED = {
    "type": "record",
    "name": "gleaner.Seed",
    "fields": [{"name": "ticket", "type": "int", "default": 0}, {"name": "url", "type": "string"}],
}


def seed(url):
    context = SerializationContext(f"{PREFIX}.seeds", MessageField.VALUE)
    producer = Producer(KAFKA)
    producer.produce(context.topic, AvroSerializer(REGISTRY, json.dumps(SEED))({"ticket": 7, "url": url}, context))
    assert producer.flush(60) == 0


def read(topic, count):
    context = SerializationContext(f"{PREFIX}.{topic}", MessageField.VALUE)
    consumer = Consumer({**KAFKA, "group.id": f"{PREFIX}-python-{topic}", "auto.offset.reset": "earliest"})
    consumer.subscribe([context.topic])
    decode = AvroDeserializer(REGISTRY)
    print(json.dumps([decode(message.value(), context) for message in consumer.consume(int(count), 120)], default=str))
    consumer.close()


{"seed": seed, "read": read}[sys.argv[1]](*sys.argv[2:])
