"""What goes out: results, alerts, their deliveries, and the lease of their publisher."""
