"""The web service of `eventx serve`. Nothing else imports it, or its libraries."""
