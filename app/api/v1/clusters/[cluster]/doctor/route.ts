import { getDoctorReport } from '@/lib/api/doctor';
import { handlerFor } from '@/lib/api/route-handler';

export const GET = handlerFor(getDoctorReport);
