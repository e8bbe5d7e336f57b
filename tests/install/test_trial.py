import os
import sys

import pytest

from satori.core.errors import SatoriError
from satori.install import trial
from satori.install.trial import try_out


def test_the_server_gets_local_models_only_and_nothing_is_left(voyage, tmp_path):
    env = voyage.env | {"SATORI_VECTOR_STORE_PROVIDER": "milvus", "MILVUS_ADDRESS": str(tmp_path / "a.db")}
    program = "import os; raise SystemExit([os.environ.get(name) for name in os.sys.argv[1:]])"
    names = [*env, "SATORI_RERANKER_PROVIDER", "HF_HUB_OFFLINE"]
    for reranker, used in (("voyage", "none"), ("lateon", "lateon")):
        with pytest.raises(SatoriError) as ended:
            try_out([sys.executable, "-c", program, *names], env | {"SATORI_RERANKER_PROVIDER": reranker}, tmp_path)
        assert str(ended.value).endswith(str(["none", None, None, None, None, used, "1"]))
    assert not os.listdir(tmp_path) and not os.path.exists(os.environ["SATORI_HOME"])


@pytest.mark.parametrize(
    ("program", "why"),
    [
        ("raise SystemExit('no luck')", "ended before it answered `initialize`. no luck"),
        ("print('Welcome!')", "does not answer as Satori"),
        ("""print('{"id": 1, "error": {"message": "no"}}')""", "`initialize` was refused: no"),
    ],
)
def test_a_server_that_is_not_satori(program, why):
    with pytest.raises(SatoriError, match=why):
        try_out([sys.executable, "-c", program], {})


def test_a_silent_server_and_a_missing_one(monkeypatch, tmp_path):
    monkeypatch.setattr(trial, "SECONDS", 0.05)
    with pytest.raises(SatoriError, match="did not answer `initialize`"):
        try_out([sys.executable, "-c", "import time; time.sleep(600)"], {})
    with pytest.raises(SatoriError, match="cannot be run: No such file"):
        try_out([str(tmp_path / "gone")], {})
