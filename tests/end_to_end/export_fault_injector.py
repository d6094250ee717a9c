"""Signals `hmrec export` at each of its file operations in turn.

    python export_fault_injector.py SIGNAL TEMPLATE_DIRECTORY ARGUMENT...

Run N is a forked process in `runs/N`, a copy of TEMPLATE_DIRECTORY with its own `tmp`. It gets SIGNAL just before its
Nth file operation or SQLite statement. The last run is the first that completes.
"""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
from pathlib import Path

import hmrec.result  # noqa: F401 (imported once, before the forks)
from hmrec.cli import main

FILE_EVENTS = {"open", "os.link", "os.rename", "os.remove", "os.chmod", "os.chown", "os.mkdir", "os.rmdir"}
SQLITE_CHANGES = ("delete", "alter", "insert", "create", "drop", "commit", "pragma wal")


def install_fault(operation_number, signal_number):
    """Return a list that is non-empty once the signal has been sent."""
    counter, sent, statements = itertools.count(1), [], [""]

    def count_operation():
        if not sent and next(counter) == operation_number:
            sent.append(True)
            os.kill(os.getpid(), signal_number)

    def trace_statement(statement):
        is_repeat = statement[:20] == statements[-1]
        statements.append(statement[:20])
        if statement.startswith(SQLITE_CHANGES) and not is_repeat:
            count_operation()

    def audit(event, arguments):
        is_output = event != "open" or str(arguments[0]).startswith((str(Path.cwd()), "/proc/self/fd"))
        if event in FILE_EVENTS and is_output:
            count_operation()

    def connect(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(trace_statement)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(audit)
    return sent


def run_export(directory, operation_number, signal_number, arguments):
    """Exit with 0 only if the export had fewer operations than `operation_number`, and succeeded."""
    os.chdir(directory)
    tempfile.tempdir = str(Path("tmp").absolute())
    sent = install_fault(operation_number, signal_number)
    try:
        main(["export", *arguments])
    except SystemExit as exit_request:
        os._exit(130 if sent else exit_request.code)


if __name__ == "__main__":
    signal_name, template_directory, *arguments = sys.argv[1:]
    for number in itertools.count(1):
        directory = shutil.copytree(template_directory, Path("runs", str(number)))
        Path(directory, "tmp").mkdir()
        if (child := os.fork()) == 0:
            run_export(directory, number, signal.Signals[signal_name], arguments)
        if (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) not in (130, -signal.SIGKILL):
            sys.exit(status)
