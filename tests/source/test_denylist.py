"""Secret files and vendor folders, against what only sounds like them."""

import pytest
from harness import write

from satori.source.admission import Admission
from satori.source.reasons import Skip

SECRET = """
credentials.yml config/credentials.yml.enc secrets.properties Secrets.plist db-credentials.ini secrets.prod.yaml
credentials-dev.json k8s/db-secret.yaml passwords.txt api_keys.json auth.json .gem/credentials credentials.xml.bak
.config/gh/hosts.yml .config/gh/hosts.yml~ .m2/settings.xml .azure/config android/key.properties wp-config.php .dev.vars
app-firebase-adminsdk-x1.json application_default_credentials.json .codex/auth.json .claude/.credentials.json
.claude.json .cache/huggingface/token .terraformrc prod.kubeconfig .bash_history docs/secrets.yaml
"""
ORDINARY = """
secrets.py credentials.ts Credentials.java secret.go secrets.tf credentials/provider.go secrets/README.md secrets.md
docs/topics/secrets.txt docs/credentials.rst secrets.example.yml credentials.yml.example secrets.schema.json
locales/en/auth.json locales/en/passwords.json .github/workflows/scan-secrets.yml k8s/external-secret.yaml
hosts.yml settings.xml gradle.properties tokens.json secretary.json password_reset.txt common-passwords.txt
"""


def reasons(root, paths):
    admission = Admission(str(root))
    verdicts = {path: admission.explain(path) for path in paths}
    return {path: verdict.reason if isinstance(verdict, Skip) else "admitted" for path, verdict in verdicts.items()}


def test_credential_files_are_secret_and_what_is_about_them_is_not(tmp_path):
    expected = dict.fromkeys(SECRET.split(), "secret") | dict.fromkeys(ORDINARY.split(), "admitted")
    root = write(tmp_path / "docs", dict.fromkeys(expected, "x") | {"satori.toml": '[index]\ninclude = ["*"]\n'})
    assert reasons(root, expected) == expected


@pytest.mark.parametrize(
    ("marker", "installed"),
    [
        ("vendor/modules.txt", "vendor/a/a.go"),
        ("vendor/autoload.php", "vendor/a/a.php"),
        ("vendor/a/.cargo-checksum.json", "vendor/a/lib.rs"),
        ("pip/_vendor/vendor.txt", "pip/_vendor/a.py"),
        ("third_party/a-1.0.dist-info/RECORD", "third_party/a/a.py"),
    ],
)
def test_a_vendor_folder_is_a_dependency_once_a_package_manager_has_filled_it(tmp_path, marker, installed):
    assert reasons(write(tmp_path, {installed: "x"}), [installed]) == {installed: "admitted"}
    assert reasons(write(tmp_path, {marker: ""}), [installed]) == {installed: "dependency"}


def test_bundler_fills_only_its_own_folders(tmp_path):
    expected = dict.fromkeys(["vendor/bundle/ruby/3.3.0/gems/a/a.rb", "vendor/cache/a-0123456789ab/a.rb"], "dependency")
    expected |= dict.fromkeys(["vendor/javascript/a.js", "app/vendor/cache/store.rb"], "admitted")
    assert reasons(write(tmp_path, dict.fromkeys(expected, "x")), expected) == expected
