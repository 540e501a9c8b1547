apiVersion: v2
name: betawatch
description: Exact, continuously published confidence that one model beats another
type: application
version: 0.3.0
appVersion: 0.3.0
