"""A refund desk on LangGraph."""

import json
import sys
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from orders import INSTRUCTIONS, MODEL, get_order

tools = [tool(get_order)]
model = ChatOpenAI(model=MODEL).bind_tools(tools)


def clerk(state: MessagesState) -> dict[str, Any]:
    return {"messages": [model.invoke([SystemMessage(INSTRUCTIONS), *state["messages"]])]}


builder = StateGraph(MessagesState)
builder.add_node("clerk", clerk)
builder.add_node("tools", ToolNode(tools))
builder.add_edge(START, "clerk")
builder.add_conditional_edges("clerk", tools_condition)
builder.add_edge("tools", "clerk")
graph = builder.compile()

if __name__ == "__main__":
    question = HumanMessage(json.load(sys.stdin)["input"])
    print(graph.invoke({"messages": [question]})["messages"][-1].text)
