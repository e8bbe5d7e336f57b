"""PHP's packages as Composer installs them."""

import json
import shutil

import pytest
from harness import write
from package_installs import files_of, project_at, run_installer

from satori.packages.ecosystems import composer
from satori.packages.records import Dependency, Editable, Unavailable

PACKAGES = {
    "acme/message": ({"psr-4": {"Acme\\Http\\": "src/"}}, "src/Request.php"),
    "acme/factory": ({"psr-4": {"Acme\\Http\\": "src/"}}, "src/Factory.php"),
    "acme/legacy": ({"classmap": ["lib/"]}, "lib/Legacy.php"),
    "acme/local": ({"psr-4": {"Local\\": ""}}, "Thing.php"),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    if not shutil.which("composer"):
        pytest.skip("needs composer")
    folder = tmp_path_factory.mktemp("composer").resolve()
    repositories = [{"packagist": False}]
    for name, (autoload, file) in PACKAGES.items():
        manifest = {"name": name, "version": "v1.2.0", "autoload": autoload, "replace": {f"{name}-part": "*"}}
        source = f"<?php class {file.split('/')[-1].removesuffix('.php')} {{}}"
        write(folder / name, {"composer.json": json.dumps(manifest), file: source})
        repositories.append({"type": "path", "url": f"../{name}", "options": {"symlink": name == "acme/local"}})
    wanted = dict.fromkeys(["php", *PACKAGES], "*")
    manifest = {"require": wanted, "repositories": repositories, "config": {"vendor-dir": "lib/vendor"}}
    root = write(folder / "app", {"composer.json": json.dumps(manifest)})
    run_installer(folder, root, "composer", "install", "--no-interaction")
    return root


@pytest.mark.parametrize("name", ["acme/message", "Acme/Message", "acme/message-part"])
def test_a_package_is_found_by_its_name_or_one_that_it_replaces(root, name):
    found = composer.named(project_at(root), name)
    assert found.dependency == Dependency("acme/message", "1.2.0", "composer")
    assert files_of(found) == ["acme/message/composer.json", "acme/message/src/Request.php"]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Acme\\Http\\Request", "acme/message"),
        ("\\Acme\\Http\\Factory::make", "acme/factory"),
        ("Legacy", "acme/legacy"),
    ],
)
def test_a_class_leads_to_the_package_that_defines_it(root, written, name):
    assert composer.imported(project_at(root), written).dependency.name == name


def test_a_linked_path_repository_is_editable(root):
    found = composer.named(project_at(root), "acme/local")
    assert found == Editable(Dependency("acme/local", "1.2.0", "composer"), str(root.parent / "acme/local"))


def test_php_itself_is_no_dependency(root):
    assert [each.name for each in composer.dependencies(project_at(root))] == list(PACKAGES)


def test_a_frame_leads_to_its_file(root):
    for path in ("/var/www/vendor/acme/legacy/lib/Legacy.php", r"C:\www\vendor\acme\legacy\lib\Legacy.php"):
        assert composer.holding(project_at(root), path)[1] == "acme/legacy/lib/Legacy.php"
    assert composer.holding(project_at(root), "/var/www/vendor/acme/legacy/../../../../composer.json") is None


def test_before_an_install_the_lock_file_knows_the_classes(root, tmp_path):
    for file in ("composer.json", "composer.lock"):
        shutil.copy(root / file, tmp_path)
    with pytest.raises(Unavailable, match=r"acme/local is not installed\. Run `composer install`"):
        composer.imported(project_at(tmp_path), "Local\\Thing")
    assert composer.imported(project_at(tmp_path), "App\\Thing") is None


def test_the_list_of_composer_1_is_read(tmp_path):
    listed = json.dumps([{"name": "a/b", "version": "2.0"}, 7, {"name": ["x"]}])
    write(
        tmp_path, {"composer.json": '{"name": "x/y"}', "vendor/composer/installed.json": listed, "vendor/a/b/B.php": ""}
    )
    assert files_of(composer.named(project_at(tmp_path), "a/b")) == ["a/b/B.php"]


@pytest.mark.parametrize(
    ("vendor", "place"),
    [
        ("vendor", "../../../other"),
        ("vendor", "../../config/a/b"),
        ("vendor", "../a/b"),
        ("config", ""),
        ("..", ""),
        (".", ""),
    ],
)
def test_a_forged_list_leads_nowhere(tmp_path, vendor, place):
    listed = json.dumps({"packages": [{"name": "a/b", "version": "1", "install-path": place}]})
    write(tmp_path, dict.fromkeys(["other/key.php", "a/b/key.php", "app/a/b/key.php", "app/config/a/b/key.php"], ""))
    lists = {f"{folder}/composer/installed.json": listed for folder in ("vendor", "config", ".")}
    manifest = json.dumps({"require": {"a/b": "*"}, "config": {"vendor-dir": vendor}})
    root = write(tmp_path / "app", lists | {"composer.json": manifest})
    (root / "vendor/a").symlink_to(tmp_path / "a")
    with pytest.raises(Unavailable):
        composer.named(project_at(root), "a/b")
