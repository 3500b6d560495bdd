"""The pydantic-ai desk as an HTTP service."""

from fastapi import FastAPI
from pydantic import BaseModel
from pydantic_ai_desk import desk

app = FastAPI()


class Question(BaseModel):
    text: str


@app.post("/ask")
async def ask(question: Question) -> dict[str, str]:
    return {"reply": (await desk.run(question.text)).output}
