"""The loopback Discord's channel webhooks, with what SimCord leaves out: threads and bad names."""

import secrets
from dataclasses import dataclass, field

from tests.bot.process import payloads
from tests.bot.process.payloads import RefusalError

MOST_IN_A_CHANNEL = 15


@dataclass
class Webhook:
    id: int
    channel_id: int
    owner: payloads.Member
    name: str = "Webhook"
    token: str = field(default_factory=lambda: secrets.token_urlsafe(48))

    def json(self):
        described = {"id": str(self.id), "type": 1, "channel_id": str(self.channel_id)}
        # Discord gives away the token of a webhook that a member made by hand, too.
        return described | {"name": self.name, "user": self.owner.user(), "token": self.token}


class Webhooks:
    def __init__(self, discord):
        self.discord, self.by_id = discord, {}

    def add(self, channel, owner, name="Webhook"):
        webhook = Webhook(self.discord.new_id(), channel.id, owner, name)
        self.by_id[webhook.id] = webhook
        return webhook

    def routes(self, query):
        def in_place(handler):
            def handle(body, id_, *more):
                if id_ not in self.by_id:
                    raise RefusalError(404, 10015)
                webhook = self.by_id[id_]
                return handler(body, webhook, self._place(webhook, query), *more)

            return handle

        address = r"/webhooks/(\d+)/[\w-]{64}"
        return {
            r"GET /channels/(\d+)/webhooks": lambda _, id_: [one.json() for one in self._in(id_)],
            r"POST /channels/(\d+)/webhooks": self._create,
            rf"POST {address}": in_place(self._execute),
            rf"PATCH {address}/messages/(\d+)": in_place(self._edit),
            rf"DELETE {address}/messages/(\d+)": in_place(self._delete),
        }

    def _in(self, channel_id):
        if self.discord.channels[channel_id].parent_id:
            raise RefusalError(404, 10003)
        return [one for one in self.by_id.values() if one.channel_id == channel_id]

    def _create(self, body, channel_id):
        if len(self._in(channel_id)) >= MOST_IN_A_CHANNEL:
            raise RefusalError(400, 30007)
        return self.add(self.discord.channels[channel_id], payloads.BOT, body["name"]).json()

    def _place(self, webhook, query):
        home = self.discord.channels[webhook.channel_id]
        if "thread_id" not in query:
            if home.forum:
                raise RefusalError(400, 220001)
            return home
        thread = self.discord.channels.get(int(query["thread_id"]))
        if not thread or thread.parent_id != home.id:
            raise RefusalError(400, 10003)
        if thread.locked:
            raise RefusalError(403, 160005)
        return thread

    def _execute(self, body, webhook, channel):
        name = body["username"].casefold()
        if not 1 <= len(name) <= 80 or "discord" in name or "clyde" in name:
            raise RefusalError(400, 50035, 'Username cannot contain "discord"')
        if channel.archived:
            self.discord.update_thread(channel, archived=False)
        message = payloads.Message(self.discord.new_id(), channel.id, dict(body), webhook)
        channel.messages[message.id] = message
        return message.json()

    def _edit(self, body, webhook, channel, message_id):
        message = self._message(webhook, channel, message_id)
        message.body |= body
        return message.json()

    def _delete(self, _, webhook, channel, message_id):
        del channel.messages[self._message(webhook, channel, message_id).id]

    def _message(self, webhook, channel, message_id):
        message = channel.messages.get(message_id)
        if not message or message.webhook is not webhook:
            raise RefusalError(404, 10008)
        if channel.archived:
            raise RefusalError(400, 50083)
        return message
