"""The multi-turn tasks of the Berkeley Function Calling Leaderboard, on its own simulators and checker."""

import json
import uuid
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from actions import ToolCall, tool_calls
from protocol import Environment, Failure, Json, missing, outcome, require_unfinished

SPLITS = ["multi_turn_base", "multi_turn_miss_func", "multi_turn_miss_param", "multi_turn_long_context"]
JSON_SCHEMA_TYPES = {"dict": "object", "float": "number", "tuple": "array"}
INSTRUCTIONS = """Do what the user asks by calling the functions below. Write each call as
<tool_call>{"name": "the function", "arguments": {"a parameter": "its value"}}</tool_call>
You then get the results. When the request is done, or cannot be done with what you have, reply with no call."""


def check() -> None:
    if not (find_spec("bfcl_eval") and find_spec("mpmath")):
        raise missing("bfcl-eval", "pip install --no-deps bfcl-eval==2026.3.23 mpmath==1.3.0")


def read_lines(path: str) -> list[Json]:
    with files("bfcl_eval").joinpath(f"data/{path}").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def task_ids(split: str | None) -> list[str]:
    if (split := split or SPLITS[0]) not in SPLITS:
        raise Failure(400, f"split must be one of: {', '.join(SPLITS)}.")
    return [task["id"] for task in read_lines(f"BFCL_v4_{split}.json")]


def find(folder: str, task_id: str) -> Json:
    split = task_id.rpartition("_")[0]
    for entry in read_lines(f"{folder}BFCL_v4_{split}.json") if split in SPLITS else []:
        if entry["id"] == task_id:
            return entry
    raise Failure(404, "There is no such task. Use an id from list_tasks.")


def as_json_schema(value: Any) -> Any:
    """BFCL names types as Python does."""
    if not isinstance(value, dict):
        return value
    schema = {key: as_json_schema(item) for key, item in value.items()}
    if isinstance(schema.get("type"), str):
        schema["type"] = JSON_SCHEMA_TYPES.get(schema["type"], schema["type"])
    return schema


def functions_of(task: Json) -> dict[str, Json]:
    from bfcl_eval.constants.executable_backend_config import MULTI_TURN_FUNC_DOC_FILE_MAPPING as FILES

    documents = [one for name in task["involved_classes"] for one in read_lines(f"multi_turn_func_doc/{FILES[name]}")]
    return {
        one["name"]: {"name": one["name"], "description": one["description"], "parameters": as_json_schema(one["parameters"])}
        for one in documents
    }


def listing(functions: list[Json]) -> str:
    return "\n".join(["<tools>", *map(json.dumps, functions), "</tools>"])


class BfclEpisode:
    def __init__(self, task_id: str) -> None:
        self.task = find("", task_id)
        self.split = task_id.rpartition("_")[0]
        self.offered = functions_of(self.task)
        #: By the turn from which they are offered.
        self.withheld = {
            int(turn): [self.offered.pop(name) for name in names if name in self.offered]
            for turn, names in self.task.get("missed_function", {}).items()
        }
        #: For each turn so far, the calls of each of its steps, as Python.
        self.turns: list[list[list[str]]] = []
        self.is_finished = False

    def opening(self) -> list[Json]:
        system = {"role": "system", "content": f"{INSTRUCTIONS}\n\n{listing(list(self.offered.values()))}"}
        return [system, *self.next_turn()]

    def next_turn(self) -> list[Json]:
        from bfcl_eval.constants.default_prompts import DEFAULT_USER_PROMPT_FOR_ADDITIONAL_FUNCTION_FC as NEWS

        number = len(self.turns)
        self.turns.append([])
        if added := self.withheld.get(number):
            self.offered.update({function["name"]: function for function in added})
            return [{"role": "user", "content": f"{listing(added)}\n{NEWS}"}]
        return self.task["question"][number]

    def step(self, action: Json) -> Json:
        from bfcl_eval.constants.default_prompts import MAXIMUM_STEP_LIMIT

        require_unfinished(self.is_finished)
        if calls := tool_calls(action):
            self.turns[-1].append([])
            state = [call.answer(self.run(call)) for call in calls]
            self.is_finished = len(self.turns[-1]) > MAXIMUM_STEP_LIMIT
        else:
            self.is_finished = len(self.turns) == len(self.task["question"])
            state = [] if self.is_finished else self.next_turn()
        return outcome(state, self.verdict()["accuracy"] if self.is_finished else None)

    def run(self, call: ToolCall) -> str:
        from bfcl_eval.eval_checker.multi_turn_eval.multi_turn_utils import execute_multi_turn_func_call as execute

        # BFCL gives the call to eval, so nothing but known names and literals may go into it.
        if call.arguments is None or not all(name.isidentifier() for name in call.arguments):
            return 'Error: a call must be JSON with a "name", and an object of "arguments" by their names.'
        if call.name not in self.offered:
            return "Error: there is no such function."
        source = f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.arguments.items())})"
        self.turns[-1][-1].append(source)
        task, is_long = self.task, "long_context" in self.split
        return execute([source], task["initial_config"], task["involved_classes"], "episode", task["id"], is_long)[0][0]

    def verdict(self) -> Json:
        from bfcl_eval.eval_checker.multi_turn_eval.multi_turn_checker import multi_turn_checker

        expected = find("possible_answer/", self.task["id"])["ground_truth"]
        if len(self.turns) < len(expected):
            return {"accuracy": 0.0, "reason": f"It reached {len(self.turns)} of the task's {len(expected)} turns."}
        made = [[step for step in turn if step] for turn in self.turns]
        # The checker keeps its simulators under this name, and would go on from an earlier evaluation's state.
        result = multi_turn_checker(made, expected, self.task, self.split, f"check_{uuid.uuid4().hex}")
        return {"accuracy": 1.0} if result["valid"] else {"accuracy": 0.0, "reason": result["error_message"]}

    def evaluate(self, sparse: bool) -> float | Json:
        verdict = self.verdict()
        return verdict["accuracy"] if sparse else verdict

    def info(self) -> Json:
        return {"tools": list(self.offered.values())}


ENVIRONMENT = Environment(check, task_ids, BfclEpisode)
