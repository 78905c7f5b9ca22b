"""Every failure as a sentence: a page for a browser's own requests, and `{"error": ...}` for scripts."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from sqlalchemy.exc import DBAPIError
from starlette.exceptions import HTTPException

from intone.db.base import NotFoundError
from intone.db.faults import storage_fault
from intone.errors import IntoneError
from intone.messages import Message
from intone.ui.access import AccessError, SignInNeededError
from intone.ui.limits import BusyError
from intone.ui.pages import language_of, render

UNEXPECTED = Message(
    "Something went wrong in Intone. The server's log has the details.",
    "Intone 内部出错，详情请查看服务器日志。",
)


def add_error_pages(app: FastAPI) -> None:
    for kind in (IntoneError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, error_response)


def error_response(request: Request, error: Exception) -> Response:
    status, message = _describe(error)
    text = message(language_of(request))
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": text}, status)
    if isinstance(error, SignInNeededError):
        return render(request, "sign_in.html", status_code=status, error=text)
    # Telling who is signed in takes the database, which may be what has failed.
    unknown = {"signed_in": False} if isinstance(error, DBAPIError) else {}
    return render(request, "error.html", status_code=status, error=text, **unknown)


def _describe(error: Exception) -> tuple[int, Message]:
    if fault := storage_fault(error):
        return 503, fault.message
    match error:
        case BusyError():
            return 429, error.message
        case AccessError():
            return 403, error.message
        case NotFoundError():
            return 404, error.message
        case IntoneError():
            return 400, error.message
        case RequestValidationError():
            fields = ", ".join(dict.fromkeys(str(fault["loc"][-1]) for fault in error.errors()))
            return 400, Message(f"Missing or not valid: {fields}.", f"以下内容缺失或无效：{fields}。")
        case HTTPException(detail=Message() as message):
            return error.status_code, message
        case HTTPException(status_code=404):
            return 404, NotFoundError().message
        case HTTPException():
            reason = error.detail
            return error.status_code, Message(f"The request was refused: {reason}", f"请求被拒绝：{reason}")
    return 500, UNEXPECTED
