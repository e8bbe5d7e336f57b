"""A project whose packages lie as pip and npm leave them."""

import json

CLIENT = '''from wire._models import Request


class Client:
    def send(self, request: Request):
        """Follow redirects until a response comes."""
        return request.encode()

    def get(self, url):
        return self.send(Request(url))
'''
MODELS = (
    "class Request:\n    def __init__(self, url):\n        self.url = url\n\n    def encode(self):\n        return 1\n"
)
SITE = ".venv/lib/python3.11/site-packages"


def python_package(name, version, files):
    record = "".join(f"{path},,\n" for path in files)
    info = f"{SITE}/{name}-{version}.dist-info"
    listed = {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n", f"{info}/RECORD": record}
    return listed | {f"{SITE}/{path}": text for path, text in files.items()}


def npm_package(name, version, files, folder=""):
    manifest = {"package.json": json.dumps({"name": name, "version": version})}
    return {f"{folder}node_modules/{name}/{path}": text for path, text in (manifest | files).items()}


WIRE = {"wire/__init__.py": "from wire._client import Client\n", "wire/_client.py": CLIENT, "wire/_models.py": MODELS}
SHOP = {
    ".gitignore": ".venv\nnode_modules\n",
    ".venv/pyvenv.cfg": "version = 3.11.2\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["wire", "absent"]\n',
    "shop.py": "import wire\n\n\ndef follow_redirects_at_home():\n    return wire.Client().get('/')\n",
} | python_package("wire", "1.2.0", WIRE)
