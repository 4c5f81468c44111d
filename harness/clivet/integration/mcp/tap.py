"""Stands between a CLI and a server, and copies the server's messages to a file. It is a script.

The first argument names a JSON file with the server's `args`, `cwd` and `env`.
"""

import json
import subprocess
import sys

if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file, open(sys.argv[2], "ab", 0) as copy:
        server = subprocess.Popen(**json.load(file), stdout=subprocess.PIPE)
        for line in server.stdout or ():
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()
            copy.write(line)
    sys.exit(server.wait())
