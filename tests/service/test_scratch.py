"""The service's temporary folder does not outlast a kill for long."""

import os
import signal
import subprocess

from support.command import COMMAND, write_tree


def test_a_start_removes_what_a_killed_service_left_and_nothing_else(tmp_path):
    def start():
        command, env = [*COMMAND, "serve", "--port", "0"], os.environ | {"TMPDIR": str(tmp_path)}
        before = set(tmp_path.iterdir())
        process = subprocess.Popen(command, env=env, stderr=subprocess.PIPE)
        assert process.stderr.readline().startswith(b"Listening")
        (folder,) = set(tmp_path.iterdir()) - before
        return process, folder

    write_tree(tmp_path, {"link-harvest-clone/README.md": "mine"})
    (killed, left), (living, used) = start(), start()
    killed.kill()
    killed.communicate()
    assert left.exists()
    later, _ = start()
    try:
        assert (left.exists(), used.exists()) == (False, True)
    finally:
        for process in (living, later):
            process.send_signal(signal.SIGTERM)
            process.communicate()
    assert [path.name for path in tmp_path.iterdir()] == ["link-harvest-clone"]
