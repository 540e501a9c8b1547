apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "betawatch.name" . }}
  labels: {{- include "betawatch.labels" . | nindent 4 }}
data:
  betawatch.toml: {{ .Values.settings | quote }}
