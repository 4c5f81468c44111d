"""How an agent that dispatches tasks, the host, learns of their results.

`wait` plus `inbox` is always enough, so all of this only makes delivery faster. What is
particular to one CLI lives in its folder.
"""
