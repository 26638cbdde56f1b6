"""Set up a checkout with nothing but Python, then run one task in it. Nothing that git tracks is changed,
except by `reports`.

example  lock, run and audit the breast cancer example in build/example
test     ruff, mypy, import-linter, pytest, and each benchmark and simulation at a tiny size
reports  rebuild the examples' reports in reports/
wheel    install the built wheel into build/wheel, an environment of its own
setup    only install
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / ".ci" / "requirements.txt"
PDF_PACKAGES = ["libpango-1.0-0", "libpangoft2-1.0-0", "libharfbuzz-subset0"]
TEST_PACKAGES = ["chromium", "fonts-dejavu-core", "fonts-wqy-microhei", "openssh-client", "openssl"]
# What verify.R needs.
R_LIBRARIES = ["boot", "clubsandwich", "jsonlite", "proc", "sandwich", "survey", "survival"]
R_PACKAGES = ["r-base-core", *(f"r-cran-{name}" for name in R_LIBRARIES)]


def run_tool(tool: str, *arguments: object, cwd: Path = ROOT) -> None:
    print("$", tool, *arguments, flush=True)
    if status := subprocess.call([SCRIPTS / tool, *map(str, arguments)], cwd=cwd):
        sys.exit(status)


def install_system_packages(packages: list[str]) -> None:
    """Where this cannot be done, planlock itself names what is missing when it is needed."""
    if shutil.which("apt-get"):
        missing_packages = [
            name for name in packages if subprocess.run(["dpkg", "-s", name], capture_output=True).returncode
        ]
        as_root = [] if os.geteuid() == 0 else ["sudo"]
        if missing_packages and (not as_root or shutil.which("sudo")):
            subprocess.call([*as_root, "apt-get", "update", "-qq"])
            subprocess.call([*as_root, "apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing_packages])
    elif shutil.which("brew"):
        subprocess.call(["brew", "install", "--quiet", "pango"])


def install_environment() -> None:
    install_system_packages(PDF_PACKAGES)
    installed, expected = ENVIRONMENT / "installed", PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    if not installed.exists() or installed.read_bytes() != expected:
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
        run_tool("python", "-m", "pip", "install", "--quiet", "uv")
        run_tool("uv", "pip", "install", "--quiet", "--compile-bytecode", "-p", ENVIRONMENT, "-r", PINS, "-e", ".")
        run_tool("python", "-m", "compileall", "-q", "src")
        installed.write_bytes(expected)


def install_wheel() -> None:
    environment = ROOT / "build" / "wheel"
    run_tool("uv", "venv", "--quiet", "--clear", "--python", SCRIPTS / "python", environment)
    options = ["--quiet", "--compile-bytecode", "--refresh-package", "planlock"]
    run_tool("uv", "pip", "install", *options, "-p", environment, "-r", PINS, ".")


def lock_and_run(name: str, study_directory: Path) -> None:
    shutil.rmtree(study_directory, ignore_errors=True)
    shutil.copytree(ROOT / "protocols" / name, study_directory)
    run_tool("planlock", "lock", "protocol.yaml", cwd=study_directory)
    run_tool("planlock", "run", "protocol.yaml", "--out", "out", cwd=study_directory)


def run_example() -> None:
    study_directory = ROOT / "build" / "example"
    lock_and_run("wdbc", study_directory)
    run_tool("planlock", "audit", "out", "--data", "test-set.csv", cwd=study_directory)
    print("The report is in", study_directory / "out")


def rebuild_reports() -> None:
    for protocol in sorted(ROOT.glob("protocols/*/protocol.yaml")):
        name = protocol.parent.name
        lock_and_run(name, ROOT / "build" / name)
        shutil.copyfile(ROOT / "build" / name / "out" / "report.pdf", ROOT / "reports" / f"{name}.pdf")


def run_checks() -> None:
    install_system_packages([*TEST_PACKAGES, *R_PACKAGES])
    run_tool("ruff", "check", ".")
    run_tool("ruff", "format", "--check", ".")
    run_tool("mypy")
    run_tool("lint-imports")
    run_tool("pytest", "--quiet", "--numprocesses", "auto")
    for package in ("benchmarks", "simulations"):
        run_tool("python", "-m", package, "--smoke")


if __name__ == "__main__":
    tasks = {
        "example": run_example,
        "test": run_checks,
        "reports": rebuild_reports,
        "wheel": install_wheel,
        "setup": lambda: None,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("task", choices=tasks)
    task = tasks[parser.parse_args().task]
    install_environment()
    task()
