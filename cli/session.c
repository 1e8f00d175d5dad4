#include "cli/session.h"

#include <stdlib.h>

void session_deinit(struct session *session)
{
    session_open(session, (struct open_source){0});
    free(session->last_replay);
}

void session_open(struct session *session, struct open_source source)
{
    if (session->source.close)
        session->source.close(session->source.context);
    session->source = source;
}
