"""Writes the PMPI layer's wrappers from calls.txt, whose header describes the table.

usage: generate.py TABLE DECLARATIONS > wrappers.c

DECLARATIONS is the preprocessed mpi.h; calls that it does not declare are left out.
"""

import re
import sys
from typing import Dict, Iterator, List, NamedTuple, Tuple

# The C declaration of each kind of parameter. Kinds that C does not tell apart (count and int, in
# and out) are kept apart because other bindings do.
KINDS = {
    "in": "const void *{}",
    "out": "void *{}",
    "int": "int {}",
    "int_out": "int *{}",
    "ints": "const int {}[]",
    "ints_out": "int {}[]",
    "flag_out": "int *{}",
    "index_out": "int *{}",
    "indices_out": "int {}[]",
    "count": "int {}",
    "counts": "const int {}[]",
    "displacements": "const int {}[]",
    "unit": "int {}",
    "address": "MPI_Aint {}",
    "addresses": "const MPI_Aint {}[]",
    "offset": "MPI_Offset {}",
    "offset_out": "MPI_Offset *{}",
    "string": "const char *{}",
    "string_out": "char *{}",
    "strings": "char *{}[]",
    "string_lists": "char **{}[]",
    "argc": "int *{}",
    "argv": "char ***{}",
    "type": "MPI_Datatype {}",
    "types": "const MPI_Datatype {}[]",
    "op": "MPI_Op {}",
    "group": "MPI_Group {}",
    "info": "MPI_Info {}",
    "infos": "const MPI_Info {}[]",
    "comm": "MPI_Comm {}",
    "comm_ref": "MPI_Comm *{}",
    "win": "MPI_Win {}",
    "win_ref": "MPI_Win *{}",
    "file": "MPI_File {}",
    "file_ref": "MPI_File *{}",
    "message_ref": "MPI_Message *{}",
    "request": "MPI_Request {}",
    "request_ref": "MPI_Request *{}",
    "requests": "MPI_Request {}[]",
    "status": "MPI_Status *{}",
    "statuses": "MPI_Status {}[]",
    "query_function": "MPI_Grequest_query_function *{}",
    "free_function": "MPI_Grequest_free_function *{}",
    "cancel_function": "MPI_Grequest_cancel_function *{}",
}

Parameter = NamedTuple("Parameter", [("kind", str), ("name", str)])
Form = NamedTuple("Form", [("added", List[Parameter]), ("settle", str)])

REQUEST = Parameter("request_ref", "request")
FORMS = {
    "nonblocking": Form([REQUEST], "adv_request_begun"),
    "persistent": Form([REQUEST], "adv_request_prepared"),
    "persistent_with_info": Form([Parameter("info", "info"), REQUEST], "adv_request_prepared"),
}
CLAUSES = ("moves", "before", "after", "watches", "completes", "hides", "when")


class Call(NamedTuple):
    name: str
    family: str
    form: str  # a key of FORMS, or empty for a call that finishes its own work
    parameters: List[Parameter]
    clauses: Dict[str, str]

    def named(self, kind: str) -> List[str]:
        return [parameter.name for parameter in self.parameters if parameter.kind == kind]


def parse_parameters(text: str) -> List[Parameter]:
    parameters = []
    for item in filter(None, map(str.strip, text.split(","))):
        words = item.split()
        if len(words) > 2 or words[0] not in KINDS:
            raise ValueError(f"bad parameter '{item}'")
        parameters.append(Parameter(words[0], words[-1] if len(words) == 2 else words[0]))
    return parameters


def parse_entry(entry: str) -> Iterator[Call]:
    head, *rest = [" ".join(part.split()) for part in entry.split(";")]
    match = re.fullmatch(r"(\w+) ([\w =]+)\((.*)\)", head)
    if not match:
        raise ValueError("expected FAMILY NAME... (PARAMETERS)")
    parameters = parse_parameters(match.group(3))
    clauses = {word: text for word, _, text in (clause.partition(" ") for clause in rest)}
    for word in clauses:
        if word not in CLAUSES:
            raise ValueError(f"unknown clause '{word}'")
    for item in match.group(2).split():
        form, _, name = item.rpartition("=")
        if not form:
            yield Call("MPI_" + name, match.group(1), form, parameters, clauses)
        elif form in FORMS:
            kept = [parameter for parameter in parameters if parameter.kind != "status"]
            yield Call("MPI_" + name, "start", form, kept + FORMS[form].added, clauses)
        else:
            raise ValueError(f"unknown form '{form}'")


def parse_table(text: str) -> Iterator[Call]:
    for entry in re.split(r"\n(?=\S)", re.sub(r"#.*", "", text).strip()):
        try:
            yield from parse_entry(entry)
        except ValueError as error:
            sys.exit(f"generate.py: {error} in: {entry}")


def invoke(prefix: str, clause: str, first: str) -> str:
    """Turns the clause name(arguments) into the statement prefix_name(first, arguments);"""
    name, _, arguments = clause[:-1].partition("(")
    return f"{prefix}_{name}({', '.join(filter(None, [first, arguments]))});"


def indent(lines: List[str]) -> List[str]:
    return ["    " + line for line in lines]


def block(opening: str, lines: List[str]) -> List[str]:
    return [opening + " {", *indent(lines), "}"] if lines else []


def own_statuses(call: Call) -> List[str]:
    """What arrived is known only from a status, so we ask for one where the program does not."""
    lines = []
    for name in call.named("status"):
        lines += [
            f"MPI_Status own_{name};",
            f"{name} = adv_status_or_own({name}, &own_{name});",
        ]
    for name in call.named("statuses"):
        lines.append(f"{name} = adv_watch_statuses(&watch, {name});")
    return lines


def completion_steps(call: Call) -> Tuple[List[str], List[str]]:
    before = ["struct adv_watch watch;", f"adv_watch_begin(&watch, {call.clauses['watches']});"]
    condition = "adv_watch_answered(&watch, rc)"
    if "when" in call.clauses:
        condition += " && " + call.clauses["when"]
    completed = invoke("adv_completed", call.clauses["completes"], "&call, &watch")
    after = block(f"if ({condition})", [completed]) + ["adv_watch_end(&call, &watch);"]
    if "hides" in call.clauses:
        statuses = call.clauses["hides"]
        after.insert(0, f'rc = adv_watch_raise_hidden(&watch, rc, {statuses}, "{call.name}");')
    return before + own_statuses(call), after


def transfer_steps(call: Call) -> Tuple[List[str], List[str]]:
    lines = ["struct adv_transfer transfer = ADV_TRANSFER_NONE;"]
    if "moves" in call.clauses:
        for clause in call.clauses["moves"].split(" and "):
            lines.append(invoke("adv_moves", clause, "&call, &transfer"))
    if call.form:
        lines.append(f"{FORMS[call.form].settle}(&call, &transfer, {REQUEST.name});")
    else:
        status = (call.named("status") + ["NULL"])[0]
        lines.append(f"adv_transfer_done(&call, &transfer, {status});")
    return own_statuses(call), block("if (rc == MPI_SUCCESS)", lines)


def steps(call: Call) -> Tuple[List[str], List[str]]:
    """The statements before and after the call goes to MPI."""
    before: List[str] = []
    after: List[str] = []
    if "watches" in call.clauses:
        before, after = completion_steps(call)
    elif "moves" in call.clauses or call.form:
        before, after = transfer_steps(call)
    if "before" in call.clauses:
        before.append(invoke("adv", call.clauses["before"], ""))
    if "after" in call.clauses:
        after += block("if (rc == MPI_SUCCESS)", [invoke("adv", call.clauses["after"], "")])
    return before, after


def wrapper(number: int, call: Call) -> List[str]:
    declared = ", ".join(KINDS[kind].format(name) for kind, name in call.parameters) or "void"
    forward = f"next({', '.join(name for _, name in call.parameters)})"
    before, after = steps(call)
    timed = ["adv_call_start(&call);", f"rc = {forward};", "adv_call_stop(&call);"]
    if call.family == "poll":
        timed = block("if (adv_poll_skips_clock(&call))", [f"rc = {forward};"]) + block(
            "else", timed + ["adv_poll_weigh(&call);"]
        )
        after += block(
            f"if (rc == MPI_SUCCESS && {call.clauses['when']})", ["adv_poll_end_spin(&call);"]
        )
    body = [
        f"__typeof__({call.name}) *next = (__typeof__(next))adv_links[{number}].next;",
        "struct adv_call call;",
        "int rc;",
        f"if (!ADV_CALL_ENTER(&call, {number}))",
        f"    return {forward};",
        *before,
        *timed,
        *after,
        "adv_call_leave(&call);",
        "return rc;",
    ]
    return [
        f"ADV_STUB({call.name}, {number});",
        f"ADV_BODY __typeof__({call.name}) advmpi_{call.name};",
        *block(f"int advmpi_{call.name}({declared})", body),
        "",
    ]


def source(calls: List[Call]) -> List[str]:
    lines = ["/* Generated by generate.py from calls.txt. */", '#include "mpi/wrapper.h"', ""]
    for number, call in enumerate(calls):
        lines += wrapper(number, call)
    rows = [
        f'{{"{call.name}", ADV_FAMILY_{call.family.upper()}, (adv_code)advmpi_{call.name}}},'
        for call in calls
    ]
    links = ["{adv_stub_unbound, NULL},"] * len(calls)
    lines += ["const struct adv_function adv_functions[] = {", *indent(rows), "};"]
    return lines + ["struct adv_link adv_links[] = {", *indent(links), "};"]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with open(sys.argv[1], encoding="utf-8") as table:
        calls = list(parse_table(table.read()))
    with open(sys.argv[2], encoding="utf-8") as header:
        declared = set(re.findall(r"\b(MPI_\w+)\s*\(", header.read()))
    print("\n".join(source([call for call in calls if call.name in declared])))


if __name__ == "__main__":
    main()
