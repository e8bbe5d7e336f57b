"""Runs Milvus Lite on loopback, behind a layer that refuses what a server or free Zilliz would, and can fail."""

import re
import threading
from base64 import b64encode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import grpc
from milvus_lite.adapter.grpc.servicer import MilvusServicer
from milvus_lite.db import MilvusLite
from pymilvus import MilvusClient
from pymilvus.grpc_gen import common_pb2, milvus_pb2_grpc, schema_pb2

TOKEN = "keeper:s3cret-of-the-store"
WINDOW = 1024
REQUEST_BYTES = 64 << 20
DIMENSIONS = 32_768
FIELDS = 64
VARCHAR_BYTES = 65_535
COLLECTIONS = 5


class StrictMilvus(grpc.ServerInterceptor):
    def __init__(self, folder):
        self._db = MilvusLite(str(folder))
        self.port = 0
        self._loaded = set()
        self._indexed = set()
        self._aliased = set()
        self._keys = {}
        self._doubled = Counter()
        self._lock = threading.Lock()
        self.start()
        self.address = f"http://127.0.0.1:{self.port}"
        self.reset()

    def reset(self):
        for name in self.names():
            self._db.drop_collection(name)
            self._forget(name)
        self.refused = []
        self.requests = []
        self.after = lambda method, context: None  # Called once a request has had its effect, before the reply.

    def connect(self):
        return closing(MilvusClient(self.address, token=TOKEN, dedicated=True))

    def names(self):
        return sorted(self._db.list_collections())

    def tables(self):
        """List the owners of each collection's rows, or else the collection's own name. This looks past the layer."""
        found = set()
        with self._lock:
            for name in self.names():
                collection = self._db.get_collection(name)
                owners = set()
                if any(field.name == "owner" for field in collection.schema.fields):
                    collection.load()
                    owners = {row["owner"] for row in collection.query("row >= 0", output_fields=["owner"])}
                found |= owners or {name}
        return sorted(found)

    def copy_schema(self, source, name):
        self._db.create_collection(name, self._db.get_collection(source).schema)

    def start(self):
        options = [("grpc.max_receive_message_length", -1)]
        self._server = grpc.server(ThreadPoolExecutor(4), interceptors=[self], options=options)
        milvus_pb2_grpc.add_MilvusServiceServicer_to_server(MilvusServicer(self._db), self._server)
        self.port = self._server.add_insecure_port(f"127.0.0.1:{self.port}")
        self._server.start()

    @contextmanager
    def with_tls(self, folder):
        """Serve on another port too, with the key and certificate in that folder."""
        server = grpc.server(ThreadPoolExecutor(2), interceptors=[self])
        milvus_pb2_grpc.add_MilvusServiceServicer_to_server(MilvusServicer(self._db), server)
        pair = (folder / "key.pem").read_bytes(), (folder / "certificate.pem").read_bytes()
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
        server.start()
        try:
            yield port
        finally:
            server.stop(0).wait()

    def stop(self):
        self._server.stop(0).wait()
        self._loaded.clear()

    def close(self):
        self.stop()
        self._db.close()

    def intercept_service(self, continuation, details):
        handler = continuation(details)
        method = details.method.rpartition("/")[2]

        def answer(request, context):
            self.requests.append((method, request))
            if dict(details.invocation_metadata).get("authorization") != b64encode(TOKEN.encode()).decode():
                context.abort(grpc.StatusCode.UNAUTHENTICATED, "auth check failure")
            if reason := self._objection(method, request):
                self.refused.append(reason)
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, reason)
            with self._lock:
                reply = handler.unary_unary(request, context)
                self._follow(method, request, reply)
            self.after(method, context)
            return reply

        if not (handler and handler.unary_unary):
            return handler
        return grpc.unary_unary_rpc_method_handler(answer, handler.request_deserializer, handler.response_serializer)

    def _objection(self, method, request):
        name = getattr(request, "collection_name", "")
        if request.ByteSize() > REQUEST_BYTES:
            return "the request is too large"
        if name and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,254}", name):
            return "invalid collection name"
        if method == "CreateCollection":
            if len({name, *self.names()}) > COLLECTIONS:
                return "exceeded the limit number of collections"
            fields = schema_pb2.CollectionSchema.FromString(request.schema).fields
            sizes = [(pair.key, pair.value) for field in fields for pair in field.type_params]
            if any(key == "dim" and not 2 <= int(value) <= DIMENSIONS for key, value in sizes):
                return "invalid dimension"
            if len(fields) > FIELDS or any(key == "max_length" and int(value) > VARCHAR_BYTES for key, value in sizes):
                return "invalid fields"
        if method in ("Search", "Query"):
            pairs = request.search_params if method == "Search" else request.query_params
            if sum(int(pair.value) for pair in pairs if pair.key in ("topk", "limit", "offset")) > WINDOW:
                return "beyond the result window"
            if name not in self._loaded and name in self.names():
                return "collection not loaded"
        if method == "Delete" and name not in self._loaded:
            return "collection not loaded"
        if method == "Upsert" and len(set(_keys(request))) < request.num_rows:
            return "duplicate primary keys in one batch"
        if method == "LoadCollection" and name not in self._indexed:
            return "index not found"
        return "the collection has an alias" if method == "DropCollection" and name in self._aliased else ""

    def _forget(self, name):
        for marks in (self._loaded, self._indexed, self._aliased):
            marks.discard(name)
        self._keys.pop(name, None)
        self._doubled.pop(name, None)

    def _follow(self, method, request, reply):
        name = getattr(request, "collection_name", "")
        marks = {"LoadCollection": self._loaded, "CreateIndex": self._indexed, "CreateAlias": self._aliased}
        if method in marks:
            marks[method].add(name)
        elif method == "ReleaseCollection":
            self._loaded.discard(name)
        elif method == "DropCollection":
            self._forget(name)
        elif method == "DropAlias":
            self._aliased.clear()
        elif method in ("Insert", "Upsert"):
            held = self._keys.setdefault(name, set())
            self._doubled[name] += len(held.intersection(_keys(request))) if method == "Insert" else 0
            held.update(_keys(request))
        elif method == "Query" and "count(*)" in request.output_fields:
            is_strong = not request.use_default_consistency and request.consistency_level == common_pb2.Strong
            counts = reply.fields_data[0].scalars.long_data.data
            counts[0] = counts[0] + self._doubled[name] if is_strong else 0  # A weaker read may miss every write.


def _keys(request):
    fields = {field.field_name: field.scalars for field in request.fields_data}
    return fields["id"].string_data.data if "id" in fields else fields["row"].long_data.data
