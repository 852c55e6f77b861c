"""The loopback Discord's gateway: sessions, shards, heartbeats and RESUME."""

import asyncio
import json
import secrets
from collections import deque
from dataclasses import dataclass, field

from aiohttp import WSMsgType, web

from tests.bot.process import payloads

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, INVALID_SESSION, HELLO, ACK = 0, 1, 2, 6, 9, 10, 11
REQUEST_MEMBERS = 8
AUTHENTICATION_FAILED, UNKNOWN_ERROR = 4004, 4000


@dataclass(eq=False)
class Session:
    shard: int
    shard_count: int
    id: str = field(default_factory=secrets.token_hex)
    sequence: int = 0
    sent: deque = field(default_factory=lambda: deque(maxlen=2000))
    """Kept for a RESUME."""
    outgoing: asyncio.Queue | None = None
    """None while it is disconnected."""
    socket: web.WebSocketResponse | None = None

    def owns(self, guild_id):
        return (guild_id >> 22) % self.shard_count == self.shard

    def dispatch(self, event, data):
        self.sequence += 1
        frame = json.dumps({"op": DISPATCH, "t": event, "s": self.sequence, "d": data})
        self.sent.append((self.sequence, frame))
        if self.outgoing:
            self.outgoing.put_nowait(frame)


class Gateway:
    def __init__(self, token, guilds, members):
        self._token, self._guilds, self._members = token, guilds, members
        self.sessions = {}
        """The latest of each shard."""
        self.identifies = self.resumes = 0

    def dispatch(self, guild_id, event, data):
        """Tell the server's shard. An event is lost if that has no session, or never resumes."""
        for session in self.sessions.values():
            if session.owns(guild_id):
                session.dispatch(event, data)

    async def drop(self, *, resumable=True):
        """Close every connection."""
        sessions = list(self.sessions.values())
        if not resumable:
            self.sessions.clear()
        for session in sessions:
            session.outgoing = None
        await asyncio.gather(*(one.socket.close(code=UNKNOWN_ERROR) for one in sessions))

    async def serve(self, request):
        socket, outgoing = web.WebSocketResponse(), asyncio.Queue()
        await socket.prepare(request)
        writer = asyncio.create_task(_write(socket, outgoing))
        outgoing.put_nowait(json.dumps({"op": HELLO, "d": {"heartbeat_interval": 41_250}}))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    await self._receive(frame.json(), socket, outgoing, f"ws://{request.host}/")
        finally:
            writer.cancel()
            for session in self.sessions.values():
                if session.outgoing is outgoing:
                    session.outgoing = None
        return socket

    async def _receive(self, frame, socket, outgoing, url):
        operation, data = frame["op"], frame["d"]
        if operation == HEARTBEAT:
            outgoing.put_nowait(json.dumps({"op": ACK}))
        elif operation in (IDENTIFY, RESUME) and data["token"] != self._token:
            await socket.close(code=AUTHENTICATION_FAILED)
        elif operation == IDENTIFY:
            shard, count = data.get("shard", (0, 1))
            self._identify(Session(shard, count, outgoing=outgoing, socket=socket), url)
        elif operation == RESUME:
            self._resume(data, socket, outgoing)
        elif operation == REQUEST_MEMBERS:
            self._search(data)

    def _search(self, asked):
        start = asked["query"].casefold()
        found = [m.json() for m in self._members.values() if m.name.casefold().startswith(start)]
        chunk = {"guild_id": str(asked["guild_id"]), "chunk_index": 0, "chunk_count": 1}
        chunk |= {"members": found, "nonce": asked["nonce"]}
        self.dispatch(int(asked["guild_id"]), "GUILD_MEMBERS_CHUNK", chunk)

    def _identify(self, session, url):
        self.sessions[session.shard] = session
        self.identifies += 1
        guilds = {id_: channels for id_, channels in self._guilds.items() if session.owns(id_)}
        ready = {
            "user": payloads.BOT.user(),
            "application": {"id": str(payloads.APPLICATION_ID), "flags": 0},
            "guilds": [{"id": str(id_), "unavailable": True} for id_ in guilds],
            "session_id": session.id,
            "resume_gateway_url": url,
            "shard": [session.shard, session.shard_count],
        }
        session.dispatch("READY", ready)
        for id_, channels in guilds.items():
            session.dispatch("GUILD_CREATE", payloads.guild(id_, channels))

    def _resume(self, data, socket, outgoing):
        session = {one.id: one for one in self.sessions.values()}.get(data["session_id"])
        if not session:
            outgoing.put_nowait(json.dumps({"op": INVALID_SESSION, "d": False}))
            return
        self.resumes += 1
        session.socket, session.outgoing = socket, outgoing
        for sequence, frame in session.sent:
            if sequence > data["seq"]:
                outgoing.put_nowait(frame)
        session.dispatch("RESUMED", {})


async def _write(socket, outgoing):
    try:
        while True:
            await socket.send_str(await outgoing.get())
    except ConnectionError:
        return
