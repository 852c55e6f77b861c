"""Renders an action that waits for its turn or for consent, and its words when it is given up."""

from bot.model.views import QueuedView
from bot.render import text
from bot.render.post import Button, Post, button, notice


def queued(view: QueuedView, actor: str) -> Post:
    words = (
        f"Asked: {view.what}. Part of that is for {view.decider} to decide, so it is rolled once "
        f"they allow it. Your deadline {'waits' if view.deadline_waits else 'runs'} meanwhile."
        if view.state == "asked"
        else f"Queued: {view.what}. It is rolled when {actor}'s turn comes, or handed back if it "
        "cannot be."
    )
    if view.can_grow and view.state == "queued":
        words += " Queue more to add to the turn. A queued /pass ends it without a ping."
    return notice(words, cancel_button("Cancel it", view))


def dropped(view: QueuedView, how: str) -> Post:
    return notice(f"{how}: {view.what}.").with_words(view.narration)


def state_line(view: QueuedView) -> str:
    state = {"asked": f"Waiting for {view.decider}"}.get(view.state, view.state.capitalize())
    why = view.refusal and f". {view.refusal}"
    return f"**{state}:** {text.escape(view.what + why)}"


def cancel_button(label: str, view: QueuedView) -> Button:
    return button(label, "cancel", view.fight_id, view.actor_id, view.key)
