"""Runs the live path against a tiny real model that llama.cpp serves on loopback.

Further arguments go to `clivet run`. It needs `llama-server` on the PATH, or else `micromamba`.
"""

import shutil
import socket
import subprocess
import sys
import urllib.request
import venv
from contextlib import contextmanager, suppress
from pathlib import Path

from clivet import builds
from clivet.deadline import Deadline

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = REPOSITORY.partition("/")[2]
LABEL = "llama.cpp, a tiny model that proves only the path"

HERE = Path(__file__).parent
CACHE = builds.cache_directory() / "live-local"


def server_program():
    prefix = CACHE / "llama.cpp"
    if found := shutil.which("llama-server") or shutil.which(prefix / "bin/llama-server"):
        return found
    if not shutil.which("micromamba"):
        sys.exit("live-local needs llama-server on the PATH, or micromamba to install it")
    package = "llama.cpp=*=cpu*"
    subprocess.run(
        ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", package], check=True
    )
    return prefix / "bin/llama-server"


def weights():
    path, tools = CACHE / f"{MODEL}.gguf", CACHE / "converter"
    if not path.exists():
        venv.create(tools, with_pip=True, clear=True, symlinks=True)
        python, partial = tools / "bin/python", path.with_suffix(".part")
        subprocess.run(
            [python, "-m", "pip", "install", "-qr", HERE / "requirements.txt"], check=True
        )
        subprocess.run([python, "-P", HERE / "convert.py", REPOSITORY, partial], check=True)
        partial.rename(path)
        shutil.rmtree(tools)
    return path


@contextmanager
def served():
    """The server's address, once it has loaded the model."""
    command = [server_program(), "--model", weights(), "--alias", MODEL, "--jinja", "--offline"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command += ["--host", "127.0.0.1", "--port", str(port), "--parallel", "1"]
    command += ["--seed", "1", "--n-predict", "200"]
    url, log = f"http://127.0.0.1:{port}", CACHE / "server.log"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def is_ready():
        if server.poll() is not None:
            sys.exit(f"llama-server exited; see {log}")
        with suppress(OSError), direct.open(f"{url}/health"):
            return True

    with log.open("wb") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            Deadline(300).until(is_ready, "llama-server to load the model")
            yield url
        finally:
            server.terminate()


def main(arguments):
    CACHE.mkdir(parents=True, exist_ok=True)
    with served() as url:
        command = [sys.executable, "-m", "clivet", "run", HERE / "live-path.yaml", "--live"]
        command += ["--endpoint", url, "--model", MODEL, "--label", LABEL]
        return subprocess.run([*command, *arguments]).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
