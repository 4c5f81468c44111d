"""The start hook. It tells the ready gate that the session exists, and never disturbs the CLI."""

import os
import socket
import sys

if __name__ == "__main__":
    try:
        with open(os.environ["CLIVET_READY_TOKEN_FILE"], "rb") as file:
            token = file.read(256)
        address = ("127.0.0.1", int(os.environ["CLIVET_READY_PORT"]))
        with socket.create_connection(address, timeout=2) as connection:
            connection.sendall(token + b"\n")
    except KeyError, OSError, ValueError:
        sys.exit(0)  # Some other session, or one whose gate has closed.
