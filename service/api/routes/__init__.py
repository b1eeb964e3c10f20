"""The API's routes. An endpoint's docstring is its description in the OpenAPI document."""

from service.api.routes import bookings, dialogue, diary, operations, pages, rasa, visitors

ROUTERS = tuple(each.router for each in (dialogue, bookings, diary, visitors, rasa, operations, pages))
