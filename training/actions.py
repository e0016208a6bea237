"""Reads what a model did from its message: tool calls, as a field or as tags in the text."""

import json
import re
from dataclasses import dataclass
from typing import Any

from protocol import Json

TAG = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class ToolCall:
    name: str = ""
    #: `None` if the model wrote something that is no call.
    arguments: Json | None = None
    #: What the answer must quote, for a call that came as a field.
    id: str | None = None

    def answer(self, content: str) -> Json:
        return {"role": "tool", "name": self.name, "content": content, **({"tool_call_id": self.id} if self.id else {})}


def tool_calls(action: Json) -> list[ToolCall]:
    if fields := action.get("tool_calls"):
        return [read_call(field.get("function", field), field.get("id")) for field in fields]
    return [read_call(text, None) for text in TAG.findall(action.get("content") or "")]


def read_call(given: object, call_id: str | None) -> ToolCall:
    call = read_object(given) or {}
    name = call.get("name")
    if not isinstance(name, str):
        return ToolCall(id=call_id)
    return ToolCall(name, read_object(call.get("arguments") or {}), call_id)


def read_object(given: Any) -> Json | None:
    try:
        value = json.loads(given) if isinstance(given, str) else given
    except (RecursionError, ValueError):
        return None
    return value if isinstance(value, dict) else None
