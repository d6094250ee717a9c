"""The hmrec command, with a fault arranged: `python fault_injector.py FAULT ARGUMENT...`.

watched      names the running work on stderr at once, so that a test can choose its moment
stall=CALL   is watched, and a library's CALL takes a minute, as it could on a large shop
cache=N      is killed just before its Nth change to the cache
publish=N    is killed just before its Nth change to anything else that hmrec keeps
disk=N       cannot write a file beyond N bytes
"""

import itertools
import os
import resource
import signal
import sys
import time
from unittest import mock

from hmrec.cli import main, progress

CHANGES = ("os.rename", "os.symlink", "shutil.rmtree")


def kill_at(operation_number, in_cache):
    changes = itertools.count(1)

    def hook(event, arguments):
        paths = str(arguments) if event in CHANGES else ""
        is_build_file = ".hmrec" in paths and ".hmrec/inputs/" not in paths and ".hmrec/scratch" not in paths
        if is_build_file and (".hmrec/cache/" in paths) == in_cache and next(changes) == operation_number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def stall(*arguments, **options):
    time.sleep(60)


if __name__ == "__main__":
    fault, _, value = sys.argv[1].partition("=")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it as ignored
    progress.LOG_INTERVAL_SECONDS = 0
    if fault == "stall":
        mock.patch(value, side_effect=stall).start()
    elif fault == "disk":
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(value), int(value)))
    elif fault != "watched":
        kill_at(int(value), fault == "cache")
    main(sys.argv[2:])
