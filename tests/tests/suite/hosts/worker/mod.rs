mod round_trips;
mod scale_out;
mod starting;
