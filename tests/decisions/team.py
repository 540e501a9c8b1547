"""People who change an experiment over HTTP."""

from tests.web.rig import Api, counts, strict


class Team(Api):
    def other(self, **settings):
        """Another process on the same database, with a file of its own."""
        other = Team(self.runtime.database, **settings)
        other.now = self.now
        return other

    def run(self, **percent):
        """20,000 outcomes of each model, now."""
        self.send([counts(model, 200 * right, 200 * (100 - right)) for model, right in percent.items()])

    def patch(self, status=200, **changes):
        response = self.http.patch("/v1/settings", json=changes)
        assert response.status_code == status, response.text
        return strict(response)

    def decide(self, action, model=None, status=200, **fields):
        response = self.http.post("/v1/decisions", json={"action": action, "model": model, **fields})
        assert status is None or response.status_code == status, response.text
        return strict(response)

    def log(self):
        return self.get("/v1/decisions")["decisions"]

    def gate(self, challenger):
        return self.get("/v1/gate", experiment="default", challenger=challenger)["decision"]

    def setting(self, key):
        in_force = self.get("/v1/settings")
        return in_force["settings"][key], in_force["sources"][key]

    def warnings(self):
        return {warning["code"] for warning in self.get("/v1/comparisons")["warnings"]}

    def firing(self):
        self.publish()
        return {(alert["kind"], alert["model"]) for alert in self.get("/v1/alerts", state="firing")["alerts"]}
