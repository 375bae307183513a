"""An adapter for spec/vectors.md, with a toy engine that was written from the specification.

    orrery vectors --strict -- python3 tools/example_adapter

This file is the protocol, and all that an adapter of another engine needs to keep. The engine
favours clarity over speed: it works a row at a time, and joins by nested loops.
"""

import json
import sys
from collections.abc import Callable

import partitions
import processors
import recommendation
import routers
from protocol import Json, SqlError, Unsupported, look_up

FAMILIES: dict[str, Callable[[Json], Json]] = {
    "recommendation": recommendation.answer,
    "partitions": partitions.answer,
    "routers": routers.answer,
    "processors": processors.answer,
}


def answer(request: Json) -> Json:
    """VECTOR-2: one of the three forms."""
    question = {name: member for name, member in request.items()
                if name not in ("id", "protocol", "family")}
    try:
        if request.get("protocol") != 1:
            raise Unsupported("only protocol 1 is known")
        return look_up(FAMILIES, request["family"])(question)
    except SqlError as error:
        return {"error": str(error)}
    except Unsupported as reason:
        return {"unsupported": str(reason)}


def main() -> None:
    """VECTOR-1: a flushed line for each line. It reads bytes, which no locale can misread."""
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request)}), flush=True)


if __name__ == "__main__":
    main()
