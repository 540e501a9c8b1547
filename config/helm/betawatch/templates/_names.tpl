{{- /* Short enough for the longest suffix, "-publisher". */}}
{{- define "betawatch.name" -}}
{{- ternary .Release.Name (printf "%s-betawatch" .Release.Name) (contains "betawatch" .Release.Name) | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "betawatch.labels" -}}
app.kubernetes.io/name: betawatch
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}
