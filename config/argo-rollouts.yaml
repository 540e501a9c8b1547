# A canary that Argo Rollouts (1.8 or later) promotes or aborts on betawatch's gate. See docs/gate.md.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: betawatch-gate
spec:
  args:
    - name: experiment
    - name: baseline
    - name: challenger
    - name: token
      valueFrom:
        secretKeyRef: {name: betawatch, key: read-token}
  metrics:
    - name: gate
      interval: 1m
      # An answer that meets neither condition is inconclusive, which is what "wait" should be.
      successCondition: result == "pass"
      failureCondition: result == "fail"
      # One pass ends the analysis, and so does one fail. With both limits, waiting can never end as a success.
      consecutiveSuccessLimit: 1
      failureLimit: 0
      # After a day of waiting the rollout pauses for a person.
      count: 1440
      inconclusiveLimit: 1440
      # A gate that cannot be reached is asked every 10 s. The default of 4 would abort the canary within a minute.
      consecutiveErrorLimit: 180
      provider:
        web:
          url: "http://betawatch.monitoring:8420/v1/gate?experiment={{args.experiment}}&baseline={{args.baseline}}&challenger={{args.challenger}}&min_duration=1h"
          timeoutSeconds: 20
          headers:
            - key: Authorization
              value: "Bearer {{args.token}}"
          jsonPath: "{$.decision}"
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: fraud
spec:
  replicas: 10
  selector:
    matchLabels: {app: fraud}
  template:
    metadata:
      labels: {app: fraud}
    spec:
      containers:
        - name: model
          image: example.com/fraud:v2
          env:
            # The server sends this as `model`. It changes only with the pod template, so a retry, or a return to an
            # earlier template, is judged on that model's earlier events too. Pin the image, and to be judged afresh
            # change the template, if only by an annotation.
            - name: MODEL_NAME
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['rollouts-pod-template-hash']"}
  strategy:
    canary:
      steps:
        - setWeight: 10
        # As a step. A background analysis would not hold the rollout while the gate waits.
        - analysis:
            templates:
              - templateName: betawatch-gate
            args:
              - name: experiment
                value: fraud
              - name: baseline
                valueFrom: {podTemplateHashValue: Stable}
              - name: challenger
                valueFrom: {podTemplateHashValue: Latest}
