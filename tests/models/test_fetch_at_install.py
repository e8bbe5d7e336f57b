import sys

from harness import write

from satori.install.models import fetch_models
from satori.models.files import model_folder
from satori.models.variables import Variables


def fetch(env):
    return fetch_models(Variables(env, {}), print)


def test_a_model_is_fetched_with_a_bar_once_and_again_when_damaged(hub, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert fetch(hub.env) == [] and "%|" in capsys.readouterr().err
    weights = model_folder("test/tiny") / "model.safetensors"
    hub.requests.clear()
    assert fetch(hub.env) == [] and not hub.requests

    monkeypatch.setattr(sys.stderr, "isatty", lambda: False)
    weights.write_bytes(bytes(weights.stat().st_size))
    assert fetch(hub.env) == [] and capsys.readouterr() == ("Downloading test/tiny\n", "")
    assert weights.read_bytes() == (hub.folder / "model.safetensors").read_bytes()


def test_wrong_bytes_and_a_failing_hub_say_what_is_degraded(hub):
    pinned = {name: value for name, value in hub.env.items() if name != "SATORI_EMBEDDING_MODEL"}
    (problem,) = fetch(pinned)
    assert "not meaning" in problem and "expected sha256" in problem
    assert not model_folder("minishlab/potion-code-16M-v2").exists()

    hub.status = 503
    write(hub.folder, {"model.onnx": ""})
    hub.requests.clear()
    (problem,) = fetch(pinned | {"SATORI_EMBEDDING_PROVIDER": "none", "SATORI_RERANKER_PROVIDER": "lateon"})
    assert "not reranked" in problem and "answered 503" in problem and "run `satori install` again" in problem
    assert len(hub.requests) == 1


def test_what_needs_no_hub(hub, dense, lateon_folder, tmp_path):
    lateon = {"SATORI_RERANKER_PROVIDER": "lateon", "SATORI_LATEON_MODEL_PATH": str(lateon_folder)}
    for env in (dense | lateon, {"SATORI_EMBEDDING_PROVIDER": "voyage"}):
        assert fetch(hub.env | env) == []
    assert "HF_HUB_OFFLINE is set" in fetch(hub.env | {"HF_HUB_OFFLINE": "1"})[0]
    assert "Check SATORI_EMBEDDING_MODEL" in fetch(hub.env | {"SATORI_EMBEDDING_MODEL": str(tmp_path / "none")})[0]
    names = ("config.json", "tokenizer.json", "model.safetensors")
    write(model_folder("test/tiny"), dict.fromkeys(names, "") | {"satori-model.json": '{"format": 2}'})
    assert "newer Satori" in fetch(hub.env)[0] and not hub.requests
