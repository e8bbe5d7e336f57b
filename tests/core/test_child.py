import os
import signal

import pytest

from satori.core.child import Child, ChildLost

PROGRAM = """
import os, signal, time
from satori.core.parent import serve

def handle(request, parent):
    print("a library says hello")
    if request == "work":
        parent.advance(2)
        parent.advance(3)
    elif request == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    elif request == "fail":
        raise KeyError("a secret")
    elif request == "hang":
        time.sleep(600)
    elif request == "twice":
        parent.reply("first")
    parent.reply(1 if request == "garble" else request)

serve(str, handle)
"""


@pytest.fixture
def child(tmp_path):
    (tmp_path / "sample_child.py").write_text(PROGRAM)
    with Child("sample_child", str, 60, os.environ | {"PYTHONPATH": str(tmp_path)}) as child:
        yield child


def test_replies_come_in_order_with_the_progress_before_them(child):
    counts = []
    assert child.ask("work", counts.append) == "work"
    assert [count for count in counts if count] == [2, 3]
    assert child.ask("x" * 1_000_000) == "x" * 1_000_000
    assert child.ask("twice") == "first"
    assert child.has_spoken(60)
    assert child.receive() == "twice"
    assert not child.has_spoken()


@pytest.mark.parametrize("request_", ["crash", "garble"])
def test_a_lost_process_is_replaced_at_the_next_request(child, request_):
    with pytest.raises(ChildLost) as lost:
        child.ask(request_)
    assert (lost.value.status, lost.value.stalled, child.is_started) == (-signal.SIGKILL, False, False)
    assert child.ask("again") == "again"


def test_a_bug_is_logged_by_its_type_and_frames_alone(child, caplog):
    with pytest.raises(ChildLost, match=r"^KeyError$"):
        child.ask("fail")
    assert "sample_child.py" in caplog.text
    assert "secret" not in caplog.text


def test_a_silent_process_is_ended(child):
    child.ask("loaded")
    process = child._process
    child._silence_seconds = 0.3
    with pytest.raises(ChildLost, match="stalled") as lost:
        child.ask("hang", lambda _: None)
    assert lost.value.stalled
    assert process.returncode == -signal.SIGKILL
