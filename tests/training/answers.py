"""Prints the published answers to the BFCL tasks that the arguments name: for each task, each turn's calls."""

import ast
import json
import sys
from importlib.resources import files

DATA = files("bfcl_eval") / "data"


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


PARAMETERS = {
    function["name"]: list(function["parameters"]["properties"])
    for path in (DATA / "multi_turn_func_doc").iterdir()
    for function in read_lines(path)
}


def as_tool_call(source):
    call = ast.parse(source, mode="eval").body
    arguments = [*zip(PARAMETERS[call.func.id], call.args), *((word.arg, word.value) for word in call.keywords)]
    return {"name": call.func.id, "arguments": {name: ast.literal_eval(value) for name, value in arguments}}


ANSWERS = {
    answer["id"]: answer["ground_truth"]
    for path in (DATA / "possible_answer").glob("*multi_turn*")
    for answer in read_lines(path)
}
print(json.dumps({task: [list(map(as_tool_call, turn)) for turn in ANSWERS[task]] for task in sys.argv[1:]}))
