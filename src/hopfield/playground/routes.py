"""The web application: the static page, and `POST /api/NAME` for each of the `Answers`."""

import json
from asyncio import CancelledError
from collections.abc import Callable
from pathlib import Path

import anyio
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from hopfield.core.errors import HopfieldError, InputError
from hopfield.playground.answers import Answers, Json
from hopfield.playground.bounds import MAX_REQUEST_BYTES
from hopfield.playground.guard import Guard

_STATIC = Path(__file__).with_name("static")
_ANSWERS_AT_ONCE = 4


def create_app(answers: Answers, token: str) -> Starlette:
    """The application, for any ASGI server. It answers those who give `?token=`."""
    workers = anyio.CapacityLimiter(_ANSWERS_AT_ONCE)

    def route(answer: Callable[[Json], Json | bytes]) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                body = await request.body()
                async with workers:
                    # The page gives up on a slow rule, and no worker should start on it then.
                    if await request.is_disconnected():
                        raise ClientDisconnect
                    return await anyio.to_thread.run_sync(
                        lambda: _response(answer(_question(body))), abandon_on_cancel=True
                    )
            except HopfieldError as error:
                return PlainTextResponse(str(error), 400)
            except (ClientDisconnect, CancelledError):
                return PlainTextResponse("the request was cut short", 503)

        return Route(f"/api/{answer.__name__}", endpoint, methods=["POST"])

    questions: tuple[Callable[[Json], Json | bytes], ...] = (
        *(answers.opening, answers.network, answers.measure, answers.recall, answers.turns),
        *(answers.matrix, answers.unit, answers.graph, answers.overlaps),
        *(answers.noise, answers.picture, answers.memory),
    )
    return Starlette(
        routes=[
            *(route(answer) for answer in questions),
            Mount("/", StaticFiles(directory=_STATIC, html=True)),
        ],
        middleware=[Middleware(Guard, token)],
        max_body_size=MAX_REQUEST_BYTES,
    )


def _question(body: bytes) -> Json:
    try:
        question = json.loads(body, parse_int=_small_integer)
    except (ValueError, RecursionError):
        question = None
    if not isinstance(question, dict):
        raise InputError("a request must be a JSON object; reload the page")
    return question


def _small_integer(digits: str) -> float:
    """A huge integer becomes a float, where it would otherwise overflow a check of its range."""
    return int(digits) if len(digits) < 19 else float(digits)


def _response(answer: Json | bytes) -> Response:
    if isinstance(answer, bytes):
        return Response(answer, media_type="application/octet-stream")
    return Response(json.dumps(answer), media_type="application/json")
