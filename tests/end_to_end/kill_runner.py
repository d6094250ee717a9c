"""Records what SIGKILL would leave before each file operation of a hmrec command: `python kill_runner.py ARGUMENT...`.

The command gets SIGSTOP before its Nth operation, and `build` is copied to `states/N` while all of its threads are
suspended. Neither signal flushes a buffer or runs a handler, so the files are the same, and one run gives every state.
The last state is that of the complete run.
"""

import itertools
import os
import shutil
import signal
import sys

from hmrec.cli import main

OPERATIONS = ("os.rename", "os.symlink", "os.mkdir", "os.remove", "os.rmdir")


def stop_at_operation(event, arguments):
    if event not in OPERATIONS or "__pycache__" in str(arguments):
        return
    exists = os.path.lexists(arguments[0]) or arguments[-1] not in (-1, None)  # the last is a directory descriptor
    has_no_effect = (event == "os.mkdir" and exists) or (event == "os.remove" and not exists)
    if not has_no_effect:
        signal.raise_signal(signal.SIGSTOP)  # unlike os.kill, this stops the calling thread before it returns


def record_states(process_id):
    """Copy `build` at each stop of the process and at its end, and return its exit code."""
    for state_number in itertools.count(1):
        _, wait_status = os.waitpid(process_id, os.WUNTRACED)
        shutil.copytree("build", f"states/{state_number:04}", symlinks=True)
        if not os.WIFSTOPPED(wait_status):
            break
        os.kill(process_id, signal.SIGCONT)
    return os.waitstatus_to_exitcode(wait_status)


if __name__ == "__main__":
    if process_id := os.fork():
        sys.exit(record_states(process_id))
    sys.addaudithook(stop_at_operation)
    main(sys.argv[1:])
