"""Dropping the polls that a browser sent for a page which it has since left."""

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg


class LatePolls:
    """Streamlit would go back to the page that such a poll names, or leave the new one blank.

    The slower the server or the network, the more of a progress bar's polls cross a change of page.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            return await self.app(scope, receive, send)
        page = ""

        async def receive_timely() -> Message:
            nonlocal page
            while True:
                message = await receive()
                request = BackMsg.FromString(message.get("bytes") or b"")
                asked = request.rerun_script
                if request.HasField("rerun_script") and not asked.fragment_id:
                    page = asked.page_script_hash
                if not (asked.is_auto_rerun and page and asked.page_script_hash != page):
                    return message

        async def send_and_note(message: Message) -> None:
            nonlocal page
            page = ForwardMsg.FromString(message.get("bytes") or b"").navigation.page_script_hash or page
            await send(message)

        return await self.app(scope, receive_timely, send_and_note)
