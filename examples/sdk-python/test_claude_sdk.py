"""Run it with: pytest --cli claude@latest"""

import asyncio

import pytest
from claude_agent_sdk import ClaudeAgentOptions, create_sdk_mcp_server, query, tool

from clivet.model import Mcp, Rule


@tool("count_stock", "How many of an item the shop has.", {"item": str})
async def count_stock(arguments):
    return {"content": [{"type": "text", "text": f"{arguments['item']}: 12"}]}


async def ask_the_shop(prompt, folder):
    """Your program. It names no binary, key or address."""
    options = ClaudeAgentOptions(
        cwd=folder,
        mcp_servers={"shop": create_sdk_mcp_server("shop", tools=[count_stock])},
        allowed_tools=["mcp__shop__count_stock"],
    )
    return [message async for message in query(prompt=prompt, options=options)]


@pytest.mark.agent_lab("claude")
def test_the_model_hears_from_my_tool(agent_lab):
    call = Mcp("shop", "count_stock", {"item": "teapots"})
    agent_lab.model.rules.append(Rule(call, when="How many"))

    messages = asyncio.run(ask_the_shop("How many teapots?", agent_lab.work))

    assert "teapots: 12" in messages[-1].result
    assert messages[0].data["claude_code_version"] == agent_lab.version
