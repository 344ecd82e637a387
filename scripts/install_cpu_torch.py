"""Install a CPU build of torch, unless there is a torch already.

On Linux, PyPI's build brings several gigabytes of CUDA libraries.
"""

import importlib.util
import subprocess
import sys

VERSION = "2.13.0"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def install(*arguments: str, quiet: bool = True) -> bool:
    command = [sys.executable, "-m", "pip", "install", "-q", *arguments]
    return subprocess.run(command, capture_output=quiet, check=False).returncode == 0


def main() -> None:
    if importlib.util.find_spec("torch"):
        return
    print("Installing torch", flush=True)
    cpu = f"torch=={VERSION}+cpu"
    # The user's own index comes first: behind a mirror, PyTorch's may be out of reach.
    if sys.platform == "linux" and (install(cpu) or install(cpu, "--index-url", CPU_INDEX)):
        return
    if sys.platform == "linux":
        print("No CPU build of torch was found, so the default build is installed.", flush=True)
    sys.exit(not install("torch>=2.6", quiet=False))


if __name__ == "__main__":
    main()
