"""What a student has typed in answer to the scenes' questions."""

from dataclasses import dataclass

from .scene import Scene


@dataclass(frozen=True)
class Reply:
    """It has its own copy of the question, so that it outlasts the scene."""

    title: str
    question: str
    text: str

    def is_to(self, scene: Scene) -> bool:
        return (self.title, self.question) == (scene.title, scene.question)


def reply_to(scene: Scene, replies: tuple[Reply, ...]) -> str:
    return next((reply.text for reply in replies if reply.is_to(scene)), "")


def with_reply(replies: tuple[Reply, ...], scene: Scene, text: str) -> tuple[Reply, ...]:
    others = tuple(reply for reply in replies if not reply.is_to(scene))
    return (*others, Reply(scene.title, scene.question, text)) if text else others
