from fastapi import APIRouter, Request, Response

from ontonet_service.access import keys
from ontonet_service.access.guard import COOKIE, bearer_secret
from ontonet_service.service import CurrentService

router = APIRouter(prefix="/session", tags=["access"])


@router.get("")
async def get_session(request: Request) -> keys.Caller:
    """The name and reach of the caller's key. `key` is null while keys are off."""
    caller: keys.Caller = request.user
    return caller


@router.post("")
def sign_in(request: Request, response: Response, service: CurrentService) -> keys.Caller:
    """Trade the key in `Authorization` for a cookie, since a browser's EventSource cannot send headers."""
    caller: keys.Caller = request.user
    if caller.key and (secret := bearer_secret(request.headers.get("authorization", ""))):
        response.set_cookie(
            COOKIE,
            keys.sign_in(service.database, secret),
            max_age=int(keys.SIGN_IN_LIFETIME.total_seconds()),
            httponly=True,
            samesite="strict",
            secure=request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:"),
        )
    return caller


@router.delete("", status_code=204)
def sign_out(request: Request, response: Response, service: CurrentService) -> None:
    """End the cookie's sign-in."""
    if token := request.cookies.get(COOKIE):
        keys.sign_out(service.database, token)
    response.delete_cookie(COOKIE)
