"""People who roll a model out over HTTP, and the application that follows the shares."""

from tests.decisions.team import Team
from tests.web.rig import MINUTE, counts, strict


class Rollers(Team):
    def __init__(self, database, **settings):
        super().__init__(database, **settings)
        self.patch(baseline="v1")

    def ask(self, action, status=200, **fields):
        response = self.http.post("/v1/rollouts", json={"action": action, **fields})
        assert response.status_code == status, response.text
        return strict(response)

    def start(self, model="v2", **fields):
        return self.ask("start", model=model, **{"by": "request", "step_time": "0", **fields})

    @property
    def rollout(self):
        return self.get("/v1/rollouts")

    def standing(self):
        found = self.rollout
        return found["state"], found["weights"]

    def tick(self, seconds=0):
        self.now += seconds
        self._publisher.tick()
        return self.standing()

    def serve(self, requests=100_000, **accuracy):
        """After two minutes, so many requests are shared out exactly, and the publisher has its round."""
        self.now += 2 * MINUTE
        sizes = {model: round(share * requests) for model, share in self.rollout["weights"].items()}
        right = {model: round(size * accuracy.get(model, 0.9)) for model, size in sizes.items()}
        self.send([counts(model, right[model], size - right[model]) for model, size in sizes.items()])
        return self.tick()

    def promoted(self, model="v2", **fields):
        self.start(model, steps=[0.5], **fields)
        assert self.serve()[0] == "watching"
        return self

    def retired(self):
        return set(self.get("/v1/settings")["settings"]["alerts"]["retired"])

    def actions(self):
        return [entry["action"] for entry in self.log()][1:]
