"""The applications, and how to install each and ask its framework for its routes. Nothing is served."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, convert

_HERE = Path(__file__).parent
_RAILS = ("actionpack", "actionview", "activesupport", "concurrent", "i18n", "nokogiri", "rack", "rack-test", "tzinfo")


class Application(NamedTuple):
    name: str
    framework: str
    release: str  # As pip, npm or apt takes it.
    folder: str  # The package that is indexed.
    start: str  # Django's settings module, or else an expression that gives the application or, for Rails, prepares it.


class TrueRoute(Struct):
    method: str
    path: str
    file: str  # Of its handler, from the package's folder. It is empty if that belongs to a library.
    line: int


APPLICATIONS = (
    Application("pretalx", "django", "pretalx==2025.2.2", "pretalx", "pretalx.settings"),
    Application(
        "ihatemoney",
        "flask",
        "ihatemoney==7.2.1",
        "ihatemoney",
        "load('ihatemoney.run').create_app(type('Settings', (), {'SQLALCHEMY_DATABASE_URI': 'sqlite://'}))",
    ),
    Application("dstack", "fastapi", "dstack[server]==0.22.5", "dstack", "load('dstack._internal.server.main').app"),
    Application(
        "node-red",
        "express",
        "node-red@3.1.15",
        "@node-red/editor-api",
        "(red => (red.init(null, {userDir: process.cwd(), httpAdminRoot: '/', httpNodeRoot: '/'}), red.httpAdmin))"
        "(load('node-red'))",
    ),
    Application(
        "bull-arena",
        "express",
        "bull-arena@4.10.0",
        "bull-arena",
        "load('bull-arena')({Bull: class {}, queues: [{name: 'a', hostId: 'b'}]}, {disableListen: true})",
    ),
    Application(
        "redmine",
        "rails",
        "redmine",
        "usr/share/redmine",
        "module Redmine; module Plugin; def self.directory = 'plugins'; end; end",
    ),
    Application("wger", "django", "wger==2.1", "wger", "wger.settings_global"),
    Application("zenml", "fastapi", "zenml[server]==0.98.0", "zenml", "load('zenml.zen_server.zen_server_api').app"),
    Application(
        "maildev",
        "express",
        "maildev@2.1.0",
        "maildev",
        "(app => (load('maildev/lib/routes')(app, {}, '/'), app))(express())",
    ),
)


def install(application: Application, home: Path) -> Path:
    """Install an application under a folder, unless it is there, and return its package's folder."""
    if application.framework == "express":
        package = home / "node_modules" / application.folder
        if not package.exists():
            command = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", str(home), application.release]
            subprocess.run(command, check=True)
        return package
    if application.framework == "rails":
        return _unpack(application, home)
    pattern = f"venv/lib/*/site-packages/{application.folder}"
    if not any(home.glob(pattern)):
        subprocess.run([sys.executable, "-m", "venv", home / "venv"], check=True)
        subprocess.run([home / "venv/bin/pip", "install", "--quiet", "--no-compile", application.release], check=True)
    return next(home.glob(pattern))


def _unpack(application: Application, home: Path) -> Path:
    """Unpack Debian's packages of an application and of Rails's router. Nothing is installed on the system."""
    package = home / application.folder
    if not package.exists():
        home.mkdir(parents=True, exist_ok=True)
        names = [application.release, *(f"ruby-{name}" for name in _RAILS)]
        subprocess.run(["apt-get", "download", "-qq", *names], cwd=home, check=True)
        for archive in home.glob("*.deb"):
            subprocess.run(["dpkg", "-x", archive, home], check=True)
        for link in [path for path in package.rglob("*") if path.is_symlink()]:  # They lead to other packages.
            link.unlink()
    return package


def true_routes(application: Application, home: Path, package: Path) -> list[TrueRoute]:
    """Load an application in a scratch home, and return its framework's table. That is kept for the next run."""
    table = home / "routes.json"
    if not table.exists():
        scratch = home / "scratch"
        scratch.mkdir(exist_ok=True)
        env = {"PATH": os.environ["PATH"], "HOME": str(scratch), "PRETALX_DATA_DIR": str(scratch)}
        env["ZENML_ANALYTICS_OPT_IN"] = "false"
        if application.framework == "express":
            command = ["node", str(_HERE / "express_table.cjs"), str(home)]
        elif application.framework == "rails":
            folders = ("gems/*/lib", "gems/*/lib/concurrent-ruby", "extensions/*/*/*")
            found = (path for each in folders for path in home.glob(f"usr/**/rubygems-integration/*/{each}"))
            command = ["ruby", *(f"-I{path}" for path in found), str(_HERE / "rails_table.rb")]
        else:
            command = [str(home / "venv/bin/python"), "-BP", str(_HERE / "python_table.py"), application.framework]
        arguments = [application.start, str(package), str(table)]
        subprocess.run([*command, *arguments], cwd=scratch, env=env, check=True, stdout=subprocess.DEVNULL)
    return convert(json.loads(table.read_text()), list[TrueRoute])
