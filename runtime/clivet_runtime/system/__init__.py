"""Every call that differs between Linux, macOS and Windows.

Use the modules at this level; `posix` and `windows` are their two implementations. Nothing is
imported here, because the `dispatch` client pays for each import on every call.

- `ipc`, `server`: the two ends of the daemon's socket or pipe, and who the `peer` is
- `processes`: process trees that leave no survivor
- `detach`: start a process that outlives its caller
- `latch`: hold a shell command until told to let it go
- `ancestry`, `locks`, `paths`, `wine`
"""
