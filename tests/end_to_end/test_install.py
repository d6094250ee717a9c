"""The wheel contains everything that hmrec needs outside its checkout."""

import os
import shlex
import shutil
import subprocess
import sys
import venv
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parents[2]


def run_process(*command, expected_status=0, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    process = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=600)
    assert process.returncode == expected_status, process.stdout + process.stderr
    return process


def link_dependencies(package, site_packages):
    """Symlink the transitive dependencies of `package`, and nothing else, from the tests' environment."""
    for requirement in map(Requirement, package.requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            dependency = distribution(requirement.name)
            existing = {"..", *(path.name for path in site_packages.iterdir())}
            for name in {file.parts[0] for file in dependency.files} - existing:
                (site_packages / name).symlink_to(dependency.locate_file(name))
            link_dependencies(dependency, site_packages)


def test_demo_runs_from_a_wheel_without_gensim(tmp_path):
    run_process(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", CHECKOUT)  # through the sdist
    venv.create("env", symlinks=True)
    python = tmp_path / "env/bin/python"
    (wheel,) = Path("dist").glob("*.whl")
    run_process(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel)
    (site_packages,) = tmp_path.glob("env/lib/*/site-packages")
    link_dependencies(Distribution.at(next(site_packages.glob("hmrec-*.dist-info"))), site_packages)
    # xgboost-cpu installs into the same directory, and would overwrite a user's xgboost.
    assert [path.name.partition("-")[0] for path in site_packages.glob("xgboost*.dist-info")] == ["xgboost"]

    demo = run_process("env/bin/hmrec", "demo", "--scale", "0.0005")

    assert "invented" in demo.stdout and "hmrec explain" in demo.stdout
    assert Path("hmrec-demo/build/submission.csv").read_text().startswith("customer_id,prediction\n")
    assert "</html>" in Path("hmrec-demo/build/report.html").read_text()

    _, installer, interpreter = shlex.split(demo.stderr.splitlines()[-1])
    assert Path(installer).is_relative_to(site_packages) and interpreter == str(python)
    failure = run_process(shutil.which("bash"), installer, interpreter, expected_status=1, CXX="missing-c++")
    assert "there is no C++ compiler" in failure.stderr
