#include "bridge/outlet.h"

void outlet_close(struct outlet *outlet)
{
    if (outlet->sender != NULL)
        outlet->station->settings.driver->close_sender(outlet->sender);
    outlet->sender = NULL;
}

static int connect_to_bus(struct outlet *outlet, struct berth_error *err)
{
    const struct bridge_settings *settings = &outlet->station->settings;
    void *sender;
    const int status = settings->driver->open_sender(&sender, &settings->bus, outlet->topic,
                                                     &outlet->size_limit, err);

    if (status == BERTH_INVALID_ARGUMENT)
        station_give_up(outlet->station, err);
    TRY(status);

    outlet->sender = sender;
    if (outlet->size_limit < 2L * ENVELOPE_ROOM)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "the bus takes messages of %zu bytes, and a bridge needs %d",
                         outlet->size_limit, 2 * ENVELOPE_ROOM);
    return BERTH_OK;
}

/* Letters on their way. */
struct mailing {
    struct arena *arena;
    const struct letter *letters;
    size_t letter_count;

    struct messages messages;
    size_t size_limit; /* for which those were cut */
    size_t acknowledged;
};

static void wrap_letters(const struct outlet *outlet, struct mailing *mailing)
{
    mailing->messages.count = 0;
    mailing->size_limit = outlet->size_limit;
    mailing->acknowledged = 0;
    for (size_t i = 0; i < mailing->letter_count; i++)
        envelope_wrap(mailing->arena, &outlet->station->settings, outlet->topic,
                      &mailing->letters[i], outlet->size_limit, &mailing->messages);
}

static int try_to_send(struct outlet *outlet, struct mailing *mailing, struct berth_error *err)
{
    if (outlet->sender == NULL)
        TRY(connect_to_bus(outlet, err));
    if (mailing->size_limit != outlet->size_limit)
        wrap_letters(outlet, mailing);

    const size_t left = mailing->messages.count - mailing->acknowledged;
    const struct bus_message *next =
        left > 0 ? &mailing->messages.items[mailing->acknowledged] : NULL;
    size_t acknowledged = 0;
    const int status =
        outlet->station->settings.driver->send(outlet->sender, next, left, &acknowledged, err);

    mailing->acknowledged += acknowledged;
    return status;
}

int outlet_send(struct outlet *outlet, struct arena *arena, const struct letter *letters,
                size_t count, struct berth_error *err)
{
    struct mailing mailing = {arena, letters, count};

    while (try_to_send(outlet, &mailing, err) != BERTH_OK) {
        outlet_close(outlet);
        TRY(station_back_off(outlet->station, outlet->link, err));
    }
    station_link_works(outlet->station, outlet->link);
    return BERTH_OK;
}
