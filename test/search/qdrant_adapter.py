"""Serves the REST calls that gleaner makes from the local mode of Qdrant's own Python client. For tests only.

The client's models validate each request body, and its local engine does the storing, filtering and searching.
Prints its port, and ends when standard input closes.
"""

import json
import sys
import threading
import warnings
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from qdrant_client import QdrantClient, models

warnings.simplefilter("ignore")
client = QdrantClient(":memory:")
lock = threading.Lock()
# Local mode accepts payload indexes and forgets them.
indexes = {}


def describe(name, _):
    schema = {field: {"data_type": kind, "points": 0} for field, kind in indexes.get(name, {}).items()}
    return {**plain(client.get_collection(name)), "payload_schema": schema}


def create_index(name, body):
    request = models.CreateFieldIndex(**body)
    indexes.setdefault(name, {})[request.field_name] = request.field_schema
    return client.create_payload_index(name, request.field_name, request.field_schema)


ROUTES = {
    "GET exists": lambda name, _: {"exists": client.collection_exists(name)},
    "GET ": describe,
    "PUT ": lambda name, body: client.create_collection(name, models.CreateCollection(**body).vectors),
    "DELETE ": lambda name, _: client.delete_collection(name),
    "PUT index": create_index,
    "PUT points": lambda name, body: client.upsert(name, models.PointsList(**body).points),
    "POST points/delete": lambda name, body: client.delete(name, models.FilterSelector(**body)),
    "POST points/count": lambda name, body: client.count(name, models.CountRequest(**body).filter),
    "POST points/query": lambda name, body: client.query_batch_points(name, [models.QueryRequest(**body)])[0],
}


def plain(result):
    return result.model_dump(mode="json") if hasattr(result, "model_dump") else result


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        _, _, name, *rest = self.path.split("?")[0].split("/")
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        try:
            with lock:
                result = ROUTES[f"{self.command} {'/'.join(rest)}"](name, body)
            status, reply = 200, {"status": "ok", "result": plain(result)}
        except ValueError as error:
            status, reply = 400, {"status": {"error": str(error)}}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_PUT = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
