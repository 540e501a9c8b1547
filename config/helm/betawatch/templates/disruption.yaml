{{- if gt (int .Values.api.replicas) 1 }}
# Draining a node must not take the gate away from a running canary.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "betawatch.name" . }}-api
  labels: {{- include "betawatch.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "betawatch.labels" . | nindent 6 }}
      app.kubernetes.io/component: api
{{- end }}
