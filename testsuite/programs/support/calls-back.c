/* The library of nowait-in-dlopen.c.  */

void while_loading (void);

__attribute__ ((constructor)) static void
call_program (void)
{
  while_loading ();
}
