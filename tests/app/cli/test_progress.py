from threading import Event

from ontonet_service.cli import progress


def test_long_silent_work_gives_a_sign_of_life_in_a_pipe(monkeypatch):
    lines, said = [], Event()
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0.01)
    monkeypatch.setattr(progress, "say", lambda line: (lines.append(line), said.set()))
    with progress.Progress() as shown:
        shown.stage("Growing")
        assert shown.run(lambda: said.wait(30))
    assert lines[0].startswith("Growing (")
