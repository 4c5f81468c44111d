"""The CLIs that come with clivet, one folder apiece. Only `clivet_runtime.clis` reaches them."""
