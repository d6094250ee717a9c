"""The instructions for gensim, which pip cannot install by itself."""

import shlex
import sys

from hmrec.schema import SQL_DIRECTORY

GENSIM_INSTALLER = SQL_DIRECTORY.parent / "scripts" / "install_gensim.sh"
"""The wheel has scripts/ beside sql/, as the checkout does."""


def describe_missing_gensim() -> str:
    """Return a message with the command that installs gensim for this interpreter."""
    command = shlex.join(["bash", str(GENSIM_INSTALLER), sys.executable])
    return f"The recipe product2vec needs gensim, which is compiled with a C++ compiler. Install it with:\n  {command}"
